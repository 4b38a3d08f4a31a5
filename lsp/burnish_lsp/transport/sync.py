"""Keeps the buffers equal to the editor's, and tells listeners of each change."""

import logging
from collections.abc import Callable, Sequence
from typing import Protocol

from lsprotocol import types

from burnish_lsp.transport.documents import Document, Documents
from burnish_lsp.transport.server import BurnishServer

log = logging.getLogger(__name__)


class Listener(Protocol):
    """A part of the server that follows the editor. Called on the event loop."""

    def opened(self, document: Document, /) -> None:
        """A document or a cell was opened."""

    def changed(self, before: str, document: Document, /) -> None:
        """Its text was edited."""

    def saved(self, document: Document, /) -> None:
        """It was saved."""

    def closed(self, uri: str, /) -> None:
        """It was closed."""

    def configured(self) -> None:
        """The session began, or the settings or the workspace's folders changed."""

    def shutdown(self) -> None:
        """The process is about to end."""


class OtherFiles(Protocol):
    """A part of the server that follows files which are no Python. No listener hears of them."""

    documents: Documents

    def takes(self, item: types.TextDocumentItem, /) -> bool:
        """Whether a document that is being opened is one of them."""

    def touch(self, uri: str, /) -> None:
        """One was opened, edited, saved or closed."""


class Sync:
    """The handlers of document notifications. `touched` gets the URI of each module that moved."""

    def __init__(
        self,
        server: BurnishServer,
        listeners: Sequence[Listener],
        touched: Callable[[str], None],
        others: OtherFiles,
    ) -> None:
        self._documents = server.documents
        self._listeners = listeners
        self._touched = touched
        self._others = others
        server.on(types.TEXT_DOCUMENT_DID_OPEN, self._did_open)
        server.on(types.TEXT_DOCUMENT_DID_CHANGE, self._did_change)
        server.on(types.TEXT_DOCUMENT_DID_SAVE, self._did_save)
        server.on(types.TEXT_DOCUMENT_DID_CLOSE, self._did_close)
        server.on(types.NOTEBOOK_DOCUMENT_DID_OPEN, self._did_open_notebook)
        server.on(types.NOTEBOOK_DOCUMENT_DID_CHANGE, self._did_change_notebook)
        server.on(types.NOTEBOOK_DOCUMENT_DID_SAVE, self._did_save_notebook)
        server.on(types.NOTEBOOK_DOCUMENT_DID_CLOSE, self._did_close_notebook)

    def announce(self, event: Callable[[Listener], None]) -> None:
        """Tell each listener. A fault in one must not leave another, or a buffer, behind."""
        for listener in self._listeners:
            try:
                event(listener)
            except Exception:
                log.exception("%s failed", type(listener).__name__)

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        if self._others.takes(params.text_document):
            self._others.documents.open(params.text_document)
            self._others.touch(params.text_document.uri)
            return
        self._open([params.text_document], None)
        self._touched(params.text_document.uri)

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if self._others.documents.change(params.text_document, params.content_changes) is not None:
            self._others.touch(params.text_document.uri)
        self._change(params.text_document, params.content_changes)
        if document := self._documents.get(params.text_document.uri):
            self._touched(document.owner)

    def _did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        if self._others.documents.get(params.text_document.uri):
            self._others.touch(params.text_document.uri)
        self._saved(params.text_document.uri)

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if self._others.documents.get(params.text_document.uri):
            self._others.documents.close(params.text_document.uri)
            self._others.touch(params.text_document.uri)
        if document := self._documents.get(params.text_document.uri):
            self._close(document.uri)
            self._touched(document.owner)

    def _did_open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._documents.open_notebook(params.notebook_document)
        self._open(params.cell_text_documents, params.notebook_document.uri)
        self._touched(params.notebook_document.uri)

    def _did_change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri, cells = params.notebook_document.uri, params.change.cells
        if cells is None:
            return
        self._documents.rearrange(params.notebook_document, cells)
        if cells.structure:
            for cell in cells.structure.did_close or []:
                self._close(cell.uri)
            self._open(cells.structure.did_open or [], uri)
        for content in cells.text_content or []:
            self._change(content.document, content.changes)
        self._touched(uri)

    def _did_save_notebook(self, params: types.DidSaveNotebookDocumentParams) -> None:
        for cell in self._documents.parts(params.notebook_document.uri):
            self._saved(cell.uri)

    def _did_close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        for document in self._documents:
            if document.notebook == uri:
                self._close(document.uri)
        self._documents.close_notebook(uri)
        self._touched(uri)

    def _open(self, items: Sequence[types.TextDocumentItem], notebook: str | None) -> None:
        for item in items:
            self._documents.open(item, notebook)
        for item in items:
            self._opened(item.uri)

    def _opened(self, uri: str) -> None:
        if document := self._documents.get(uri):
            self.announce(lambda listener: listener.opened(document))

    def _change(
        self,
        target: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        before = self._documents.change(target, changes)
        if before is not None and (document := self._documents.get(target.uri)):
            self.announce(lambda listener: listener.changed(before, document))

    def _saved(self, uri: str) -> None:
        if document := self._documents.get(uri):
            self.announce(lambda listener: listener.saved(document))

    def _close(self, uri: str) -> None:
        self._documents.close(uri)
        self.announce(lambda listener: listener.closed(uri))
