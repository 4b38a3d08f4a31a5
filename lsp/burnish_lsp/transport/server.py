"""The connection to one editor, and the state that every feature reads."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from burnish import __version__
from burnish_lsp.transport.documents import Documents, local_path
from burnish_lsp.transport.positions import Positions
from burnish_lsp.transport.protocol import Protocol, tolerant_converter
from burnish_lsp.transport.settings import EditorSettings

log = logging.getLogger(__name__)


class BurnishServer(LanguageServer):
    """pygls's `workspace` holds no documents here: read `documents`."""

    protocol: Protocol

    def __init__(self) -> None:
        python_cells = types.NotebookDocumentFilterWithCells(
            cells=[types.NotebookCellLanguage(language="python")]
        )
        super().__init__(
            "burnish",
            __version__,
            notebook_document_sync=types.NotebookDocumentSyncOptions([python_cells], save=True),
            protocol_cls=Protocol,
            converter_factory=tolerant_converter,
        )
        self.settings = EditorSettings()
        self.positions = Positions()
        self.documents = Documents(self.positions)
        self.served_model: str | None = None
        self.exit_status = 0
        self.on_exit: Callable[[], object] = lambda: None

    @property
    def roots(self) -> list[Path]:
        """The workspace's folders that are on this machine's disk."""
        uris = [folder.uri for folder in self.workspace.folders.values()]
        return [path for uri in uris if (path := local_path(uri))]

    def on(self, method: str, handler: Callable[..., Any], options: object = None) -> None:
        """Handle a message with a bound method, on which pygls could not set its attributes."""
        self.feature(method, options)(partial(handler))

    def on_command(self, name: str, handler: Callable[..., Any]) -> None:
        """Handle a command with a bound method. Its annotations check the arguments."""
        self.command(name)(partial(handler))

    def client_can(self, capability: str) -> Any:
        """What the client declared under a dotted name, as `workspace.code_lens`; else None."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = None if found is None else getattr(found, name)
        return found

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        """Show the user a message. VS Code would make a link, even to a command, of `[a](b)`."""
        self.window_show_message(types.ShowMessageParams(kind, message.replace("](", "] (")))

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log a handler's exception. pygls would show it in a pop-up."""
        log.error("%s", error, exc_info=error.__context__ or error)
