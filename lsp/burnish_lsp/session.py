"""Puts the server together, and follows the session from `initialize` to its end."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from lsprotocol import types

from burnish_lsp import suggest
from burnish_lsp.features.advisories import Advisories
from burnish_lsp.features.scoring import Scoring
from burnish_lsp.next_edit.feature import NextEdits
from burnish_lsp.outcomes.edits import EditOutcomes
from burnish_lsp.overview.changes import ChangeWatcher
from burnish_lsp.overview.request import Overview
from burnish_lsp.transport.server import BurnishServer
from burnish_lsp.transport.settings import updated
from burnish_lsp.transport.sync import Listener, Sync

SECTION = "burnish"
PING = "burnish/ping"


class Session:
    """One editor's use of the server. Made on the event loop."""

    def __init__(self) -> None:
        self.server = server = BurnishServer()
        outcomes = EditOutcomes(server)
        self._scoring = Scoring(server, outcomes)
        scores = self._scoring.scores
        self._ghost = suggest.install(server, scores.index_of)
        self._next_edits = NextEdits(server, scores, outcomes)
        # Suggestions first: at the end, their records are written before analyses are waited for.
        listeners: list[Listener] = [self._ghost, outcomes, self._next_edits, self._scoring]
        self._sync = Sync(server, listeners, scores.touch, Advisories(server))
        self._changes = ChangeWatcher(server, scores.follow_surroundings, scores.follow_files)
        scores.on_surroundings = partial(self._changes.announce, "workspace")
        Overview(server, self._changes.watch_home)
        self._problems: set[str] = set()
        self._closed = False
        server.on(types.INITIALIZE, self._initialize)
        server.on(types.INITIALIZED, self._initialized)
        server.on(PING, lambda _params: None)
        server.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._did_change_configuration)
        server.on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        server.on(types.SHUTDOWN, self.close)
        server.on(types.EXIT, self._exit)

    def close(self, _params: object = None) -> None:
        """Write what is pending and stop all work, once, however the session ends."""
        if not self._closed:
            self._closed = True
            self._changes.close()
            self._sync.announce(lambda listener: listener.shutdown())

    def _initialize(self, params: types.InitializeParams) -> None:
        server = self.server
        server.positions.use(server.workspace.position_encoding or "utf-16")
        if not params.workspace_folders and (root := server.workspace.root_uri):
            server.workspace.add_folder(types.WorkspaceFolder(root, ""))
        self._scoring.register(self._ghost, self._next_edits.actions)
        self._apply(_section(params.initialization_options))

    def _did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if (section := _section(params.settings)) is not None:
            self._reconfigure([section])
        elif self.server.client_can("workspace.configuration"):
            wanted = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            self.server.workspace_configuration(wanted, self._reconfigure)

    def _reconfigure(self, sections: Any) -> None:
        before = self.server.settings
        self._apply(sections[0] if sections else None)
        if self.server.settings != before:
            self._configured()

    def _apply(self, section: object) -> None:
        self.server.settings, problems = updated(self.server.settings, section)
        if news := [problem for problem in problems if problem not in self._problems]:
            self.server.tell(" ".join(news))
        self._problems = set(problems)

    def _initialized(self, _params: object) -> None:
        self._changes.watch_workspace()
        self._configured()

    def _folders_changed(self, _params: object) -> None:
        self._scoring.scores.follow_surroundings()
        self._configured()

    def _configured(self) -> None:
        self._sync.announce(lambda listener: listener.configured())

    def _exit(self, _params: object) -> None:
        # The protocol asks for status 1 from a server that was not shut down first.
        self.server.exit_status = 0 if self._closed else 1
        self.server.on_exit()


def _section(settings: object) -> object:
    return settings.get(SECTION) if isinstance(settings, Mapping) else None
