"""Notices, without polling, a changed configuration file, changed code and a new commit."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from burnish.errors import BurnishError
from burnish.index.modules import INIT
from burnish.project.discovery import is_ignored
from burnish.project.roots import MODULE_SUFFIXES, Project
from burnish.system.git import git_folders
from burnish.system.watching import watch

log = logging.getLogger(__name__)

Cause = Literal["configuration", "commit", "folders", "code"]

CONFIGURATION_FILES = frozenset(("burnish.toml", "pyproject.toml", "ruff.toml", ".ruff.toml"))
# Each takes a thread, and on Linux one of a user's 128 inotify instances.
_MAX_TREES = 16


@dataclass(frozen=True)
class WatchedFolder:
    """A folder to watch. In a tree of git's `refs`, any change may be a commit."""

    folder: Path
    refs: bool = False
    code: Literal["none", "here", "below"] = "none"


def places_for(path: Path, roots: list[Path]) -> set[WatchedFolder]:
    """Where the files are that a file's scores depend on.

    Those are its folders up to the outermost of `roots` and its repository, and that repository.
    """
    top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    limits = [*roots, top] if top else roots
    folders = [f for f in path.parents if any(f.is_relative_to(limit) for limit in limits)]
    places = {WatchedFolder(folder) for folder in (path.parent, *folders)}
    if top:
        places |= _repository_places(top)
    return {place for place in places if place.folder.is_dir()}


def code_places(project: Project) -> set[WatchedFolder]:
    """A project's folders, less the likes of `.git` and `.venv`, which are large."""
    below: list[Path] = []
    with suppress(OSError, BurnishError):
        folders = [it for it in project.root.iterdir() if it.is_dir() and not it.is_symlink()]
        counted = (it for it in folders if not project.packages_only or (it / INIT).exists())
        below = [it for it in counted if not is_ignored(it)]
    if len(below) > _MAX_TREES and not project.packages_only:
        return {WatchedFolder(project.root, code="below")}
    trees = (WatchedFolder(it, code="below") for it in below[:_MAX_TREES])
    return {WatchedFolder(project.root, code="here"), *trees}


def _repository_places(top: Path) -> set[WatchedFolder]:
    own, shared = (folder.resolve() for folder in git_folders(top))
    trees = (shared / "refs" / "heads", shared / "reftable")
    return {WatchedFolder(own), *(WatchedFolder(tree, refs=True) for tree in trees)}


class Watcher:
    """Calls `notice` from another thread, with the names that the event has."""

    def __init__(self, notice: Callable[[Cause, set[str]], None]) -> None:
        self._notice = notice
        self._observer = Observer()
        self._watches: dict[WatchedFolder, ObservedWatch | None] = {}
        self._observer.start()

    def watch_only(self, places: set[WatchedFolder]) -> None:
        """Watch these places and no others."""
        for place in self._watches.keys() - places:
            # Two places in one folder share a watch, so both end with it.
            if ended := self._watches.pop(place, None):
                self._observer.unschedule(ended)
                self._watches = {key: it for key, it in self._watches.items() if it != ended}
        for place in places - self._watches.keys():
            self._watches[place] = self._start(place)

    def close(self) -> None:
        """Stop watching."""
        self._observer.stop()

    def _start(self, place: WatchedFolder) -> ObservedWatch | None:
        try:
            listener = partial(self._changed, place)
            return watch(
                self._observer,
                place.folder,
                listener,
                recursive=place.refs or place.code == "below",
            )
        except OSError as error:
            log.warning("Cannot watch %s, so changes apply on saving: %s", place.folder, error)
            return None

    def _changed(self, place: WatchedFolder, paths: list[Path], is_folder: bool) -> None:
        names = {path.name for path in paths}
        if place.code != "none":
            if is_folder or any(name.endswith((*MODULE_SUFFIXES, ".gitignore")) for name in names):
                self._notice("code", names)
        elif place.refs or names & {"HEAD", ".git"}:
            self._notice("commit", names)
        elif is_folder:
            self._notice("folders", names)
        elif names & CONFIGURATION_FILES:
            self._notice("configuration", names)
