"""Counts the changes to what lies around the open modules: settings, commits and other files."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.project.roots import Project
from burnish_lsp.transport.server import BurnishServer

if TYPE_CHECKING:
    from burnish_lsp.scores.watch import Cause, WatchedFolder, Watcher

log = logging.getLogger(__name__)

# A commit or a checkout is a burst of events, and an editor saves a file in several steps.
QUIET_SECONDS = 0.15
_WATCHES = "workspace.did_change_watched_files.dynamic_registration"


class Surroundings:
    """Calls `changed`, or `code_changed` if only code did, once a burst of changes is over."""

    def __init__(
        self, server: BurnishServer, changed: Callable[[], None], code_changed: Callable[[], None]
    ) -> None:
        self.files = 0
        self._code_changed = code_changed
        self._code_timer: asyncio.TimerHandle | None = None
        self._code: set[WatchedFolder] = set()
        self._projects: tuple[list[Project], int] | None = None
        self.configurations = 0
        self.commits = 0
        self._server = server
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._places: dict[str, set[WatchedFolder]] = {}
        self._paths: dict[str, Path] = {}
        self._watcher: Watcher | None = None
        self._timer: asyncio.TimerHandle | None = None

    def follow(self, owner: str, path: Path) -> None:
        """Watch what a module depends on. Not needed for first results, so imported late."""
        from burnish_lsp.scores.watch import Watcher, places_for

        is_resumed = owner in self._paths and owner not in self._places
        self._paths[owner] = path
        try:
            places = places_for(path, self._server.roots)
            if places != self._places.get(owner):
                self._places[owner] = places
                self._watcher = self._watcher or Watcher(self._notice_from_thread)
                self._watch()
                if is_resumed:
                    self.doubt()
        except (OSError, ValueError) as error:
            log.warning("Cannot watch around %s: %s", path, error)

    def follow_projects(self, projects: list[Project]) -> None:
        """Watch these projects' code, where the editor does not report changes to it."""
        from burnish_lsp.scores.watch import code_places

        reported = self._server.roots if self._server.client_can(_WATCHES) else []
        own = [it for it in projects if not any(map(it.root.is_relative_to, reported))]
        if self._projects == (own, self.files):
            return
        self._projects = (own, self.files)
        if (places := set().union(*map(code_places, own))) != self._code:
            self._code = places
            self._watch()
            self._code_changed()  # Something may have changed before the watch began.

    def leave(self, owner: str) -> None:
        """Stop watching what only this module depends on."""
        self._paths.pop(owner, None)
        if self._places.pop(owner, None):
            self._watch()

    def doubt(self) -> None:
        """Have each module look again at its next turn: not every file system reports changes."""
        self.configurations += 1
        self.commits += 1
        self.files += 1

    def close(self) -> None:
        """Stop watching."""
        for timer in filter(None, (self._timer, self._code_timer)):
            timer.cancel()
        if self._watcher:
            self._watcher.close()

    def _watch(self) -> None:
        if self._watcher:
            self._watcher.watch_only(self._code.union(*self._places.values()))

    def _notice_from_thread(self, cause: "Cause", names: set[str]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._notice, cause, names)

    def _notice(self, cause: "Cause", names: set[str]) -> None:
        if cause == "code":
            if self._code_timer:
                self._code_timer.cancel()
            self._code_timer = self._loop.call_later(QUIET_SECONDS, self._code_changed)
            return
        if cause == "folders":
            if all(names.isdisjoint(path.parts) for path in self._paths.values()):
                return
            # A watch ends with its folder, even if another then takes that name.
            self._places.clear()
            self._watch()
        if cause == "commit":
            self.commits += 1
        else:
            self.configurations += 1
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(QUIET_SECONDS, self._changed)
