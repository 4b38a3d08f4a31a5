"""`--watch`: waits for a change that could alter a score."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from watchdog.observers import Observer

from burnish.errors import BurnishError
from burnish.project.discovery import SUFFIXES
from burnish.project.paths import absolute
from burnish.project.ruff_ignores import RUFF_FILES
from burnish.project.settings import OWN_FILE
from burnish.system.watching import watch

_SETTINGS = (OWN_FILE, *RUFF_FILES, ".gitignore")
# An editor's save and a checkout are bursts of events.
_QUIET_SECONDS = 0.15
_MAX_WAITS = 10


def changes(paths: Sequence[Path]) -> Iterator[None]:
    """Yields once the paths are watched, and then after each burst of changes, without end."""
    rung, names = threading.Event(), {*_SETTINGS, *(path.name for path in paths)}

    def ring(changed: list[Path], is_folder: bool) -> None:
        if is_folder or any(it.suffix in SUFFIXES or it.name in names for it in changed):
            rung.set()

    observer = Observer()
    try:
        try:
            for folder, recursive in _folders(paths).items():
                watch(observer, folder, ring, recursive=recursive)
            observer.start()
        except OSError as error:
            raise BurnishError(
                f"cannot watch these paths: {error.strerror}. Name fewer or smaller folders."
            ) from error
        while True:
            yield
            _await_burst(rung)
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
