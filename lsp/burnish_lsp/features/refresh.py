"""Asks a client to pull again when what it pulled is no longer true."""

import asyncio
from collections.abc import Callable

from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

# A refresh makes the client pull for every visible document, so a burst of them is sent as one.
MERGE_SECONDS = 0.02


class Refresher:
    """`render` gives what a pull for one document of a view would get."""

    def __init__(
        self, server: BurnishServer, method: str, render: Callable[[View, Document], object]
    ) -> None:
        self._server = server
        self._method = method
        self._render = render
        self._served: dict[str, tuple[int, object]] = {}
        self._due = False

    def served(self, document: Document, answer: object) -> None:
        """Note what the client got."""
        self._served[document.uri] = (document.version, answer)

    def check(self, view: View) -> None:
        """Compare with what the client has. After an edit it pulls unasked."""
        for document in view.module.parts:
            version, answer = self._served.get(document.uri, (None, None))
            if version == document.version and answer != self._render(view, document):
                self._schedule()
                return

    def forget(self, uri: str) -> None:
        """A document was closed."""
        self._served.pop(uri, None)

    def _schedule(self) -> None:
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(MERGE_SECONDS, self._send)

    def _send(self) -> None:
        self._due = False
        self._server.protocol.send_request(self._method)
