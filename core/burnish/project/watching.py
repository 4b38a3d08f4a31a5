"""`--watch`: waits for a change that could alter a score."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from burnish.errors import BurnishError
from burnish.project.discovery import SUFFIXES
from burnish.project.paths import absolute
from burnish.project.settings import OWN_FILE, PYPROJECT

_SETTINGS = (OWN_FILE, PYPROJECT, ".gitignore")
# An editor's save and a checkout are bursts of events.
_QUIET_SECONDS = 0.15
_MAX_WAITS = 10
# Opening a file is an event too, and scoring opens files.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class _Alarm(events.FileSystemEventHandler):
    def __init__(self, named: Sequence[Path]) -> None:
        self.rung = threading.Event()
        self._names = {*_SETTINGS, *(path.name for path in named)}

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(str(path)) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory or any(p.suffix in SUFFIXES or p.name in self._names for p in paths):
            self.rung.set()


def changes(paths: Sequence[Path]) -> Iterator[None]:
    """Yields once the paths are watched, and then after each burst of changes, without end."""
    alarm = _Alarm(paths)
    observer = Observer()
    try:
        try:
            for folder, recursive in _folders(paths).items():
                observer.schedule(alarm, str(folder), recursive=recursive, event_filter=_WRITES)
            observer.start()
        except OSError as error:
            raise BurnishError(
                f"cannot watch these paths: {error.strerror}. Name fewer or smaller folders."
            ) from error
        while True:
            yield
            _await_burst(alarm.rung)
    finally:
        observer.stop()


def _folders(paths: Sequence[Path]) -> dict[Path, bool]:
    """The folders to watch, and whether what lies below each is watched too."""
    named = [absolute(path) for path in paths]
    trees = {path: True for path in named if path.is_dir()}
    # A file is watched through its folder, since many editors save by replacing it.
    around = {path.parent for path in named if path not in trees}
    around |= {
        folder
        for path in named
        for folder in path.parents
        if any((folder / name).exists() for name in _SETTINGS)
    }
    return {folder: False for folder in around if folder.is_dir()} | trees


def _await_burst(rung: threading.Event) -> None:
    # On Windows, Ctrl-C does not end a wait that has no timeout.
    while not rung.wait(1):
        continue
    for _ in range(_MAX_WAITS):
        rung.clear()
        if not rung.wait(_QUIET_SECONDS):
            return
