"""Noticing that a file was replaced, without polling."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

# Reading a file makes events too, and each callback reads its file.
_CHANGES = ("created", "modified", "moved", "deleted")


class _OneFile(FileSystemEventHandler):
    def __init__(self, name: str, changed: Callable[[], None]) -> None:
        self._name = name
        self._changed = changed

    def on_any_event(self, event: FileSystemEvent) -> None:
        names = (Path(os.fsdecode(path)).name for path in (event.src_path, event.dest_path))
        if event.event_type in _CHANGES and self._name in names:
            self._changed()


@contextmanager
def watching(files: Mapping[Path, Callable[[], None]]) -> Iterator[None]:
    """Call each file's function, on another thread, when the file changes."""

    def start(observer: BaseObserver) -> BaseObserver:
        for path, changed in files.items():
            observer.schedule(_OneFile(path.name, changed), str(path.parent))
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
