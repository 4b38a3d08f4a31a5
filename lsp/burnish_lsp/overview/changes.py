"""`burnish/changed`: says when a part of the overview is out of date, whoever changed it."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lsprotocol import types

from burnish.errors import BurnishError
from burnish.project.discovery import SUFFIXES, is_ignored
from burnish.project.ruff_ignores import RUFF_FILES
from burnish.project.settings import OWN_FILE
from burnish.system.home import home_folder
from burnish_lsp.transport.documents import local_path
from burnish_lsp.transport.server import BurnishServer

log = logging.getLogger(__name__)

CHANGED = "burnish/changed"

_SETTINGS = (OWN_FILE, *RUFF_FILES, ".gitignore")
# A checkout is a burst of events. Records come with every suggestion, and can wait longer.
_SOON, _LATER = 0.3, 10.0
_STATE_FILES = {
    "feedback.db": _LATER,
    **dict.fromkeys(("paused", "last-forget", "model.json", "schedule.json"), _SOON),
    **dict.fromkeys(("last-run.json", "active.json", "run.json"), _SOON),
}


class ChangeWatcher:
    """The editor watches the workspace, as it does anyway. The home folder is watched here.

    `on_settings` is called when a project's settings file has changed, and `on_code` for its code.
    """

    def __init__(
        self, server: BurnishServer, on_settings: Callable[[], None], on_code: Callable[[], None]
    ) -> None:
        self._server = server
        self._on_settings = on_settings
        self._on_code = on_code
        self._loop = asyncio.get_running_loop()
        self._due: dict[str, asyncio.TimerHandle] = {}
        self._observer: Any = None
        server.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._files_changed)

    def watch_workspace(self) -> None:
        """Ask the editor to tell of changes on disk. A deleted folder is one event, of any name."""
        if self._server.client_can("workspace.did_change_watched_files.dynamic_registration"):
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            options = {"watchers": [{"globPattern": "**"}]}
            self._server.client_register_capability(
                types.RegistrationParams([types.Registration(method, method, options)])
            )

    def watch_home(self) -> None:
        """Start to watch, once an editor has shown that it has a use for the overview."""
        from watchdog.observers import Observer

        from burnish.system.watching import watch

        if self._observer:
            return
        self._observer = Observer()
        self._observer.start()
        try:
            for name in ("", "adapters", "runs"):
                folder = home_folder(name)
                watch(self._observer, folder, self._state_changed, recursive=name == "runs")
        except (OSError, BurnishError) as error:
            log.warning("Cannot watch the home folder: %s", error)

    def announce(self, part: str, delay: float = _SOON) -> None:
        """Tell the editor within so many seconds, once for all that changes until then."""
        if timer := self._due.get(part):
            if timer.when() <= self._loop.time() + delay:
                return
            timer.cancel()
        self._due[part] = self._loop.call_later(delay, self._send, part)

    def close(self) -> None:
        """Stop watching."""
        for timer in self._due.values():
            timer.cancel()
        if self._observer:
            self._observer.stop()

    def _send(self, part: str) -> None:
        del self._due[part]
        self._server.protocol.notify(CHANGED, {"part": part})

    def _state_changed(self, paths: list[Path], is_folder: bool) -> None:
        """On the observer's thread. An adapter is a folder, which comes and goes by a rename."""
        path = paths[-1]
        is_adapter = is_folder and path.parent.name in ("adapters", "runs")
        if delay := _SOON if is_adapter else _STATE_FILES.get(path.name):
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self.announce, "learning", delay)

    async def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        events = [(path, it.type) for it in params.changes if (path := local_path(it.uri))]
        if any(path.name in _SETTINGS or path.match(".git/info/exclude") for path, _ in events):
            self._on_settings()
        elif await asyncio.to_thread(_may_change_a_score, events, self._server.roots):
            self._on_code()
            self.announce("workspace")


def _may_change_a_score(
    events: Iterable[tuple[Path, types.FileChangeType]], roots: list[Path]
) -> bool:
    def matters(path: Path, kind: types.FileChangeType) -> bool:
        may_be_a_folder = kind == types.FileChangeType.Deleted or (
            kind == types.FileChangeType.Created and path.is_dir()
        )
        return may_be_a_folder or path.suffix in SUFFIXES

    @cache
    def is_left_out(folder: Path) -> bool:
        """A folder of the workspace is scored even if it is itself ignored."""
        named = (root for root in roots if folder.is_relative_to(root))
        return ".git" in folder.parts or (is_ignored(folder) and not any(map(is_ignored, named)))

    try:
        return any(matters(path, kind) and not is_left_out(path.parent) for path, kind in events)
    except (BurnishError, OSError):  # the overview will name the cause
        return True
