"""Noticing that something in a folder was written, without polling."""

import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers.api import BaseObserver, ObservedWatch

# The paths of a change, the newest last, and whether it is of a folder.
Listener = Callable[[list[Path], bool], None]

# Reading a file is an event too, and listeners read files.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        self._listener(paths, event.is_directory)


def watch(
    observer: BaseObserver, folder: Path, listener: Listener, *, recursive: bool = False
) -> ObservedWatch:
    """Call the listener, on the observer's thread, at each change."""
    handler = _Handler(listener)
    return observer.schedule(handler, str(folder), recursive=recursive, event_filter=_WRITES)
