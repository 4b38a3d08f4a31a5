"""Noticing that a file was replaced, without polling."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

from burnish.system.watching import watch


@contextmanager
def watching(files: Mapping[Path, Callable[[], None]]) -> Iterator[None]:
    """Call each file's function, on another thread, when the file changes."""

    def notice(paths: list[Path], _is_folder: bool) -> None:
        for path, changed in files.items():
            if path.name in (it.name for it in paths):
                changed()

    def start(observer: BaseObserver) -> BaseObserver:
        for folder in {path.parent for path in files}:
            watch(observer, folder, notice)
        observer.start()
        return observer

    try:
        observer = start(Observer())
    except OSError:
        # Editors often use up the system's allowance of watches.
        observer = start(PollingObserver(timeout=2))
    try:
        yield
    finally:
        observer.stop()
        observer.join()
