"""The editor's open buffers, under the very URIs that it gave."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from burnish.prompt.context import with_lf
from burnish_lsp.transport.positions import Positions, split_lines


def local_path(uri: str) -> Path | None:
    """The file behind a URI; None for an untitled buffer, a virtual or an impossible file."""
    try:
        # pygls would take what follows a semicolon in a file's name for parameters.
        path = to_fs_path(uri.replace(";", "%3B"))
        return Path(path) if path and b"\0" not in os.fsencode(path) else None
    except ValueError:
        return None


def name_of(uri: str) -> str:
    """A path-like name for any URI."""
    try:
        return str(local_path(uri) or unquote(urlsplit(uri).path) or uri)
    except ValueError:
        return uri


@dataclass(frozen=True)
class Document:
    """One version of a file, an untitled buffer or a notebook's cell.

    A cell has its `notebook`'s URI and `path`, and the Python cells `before` and `after` it, with
    LF line ends, such that `before + text + after` is the whole notebook.
    """

    uri: str
    text: str
    version: int
    path: Path | None = None
    language: str = "python"
    notebook: str | None = None
    before: str = ""
    after: str = ""

    @cached_property
    def lines(self) -> list[str]:
        """The lines, with their ends."""
        return split_lines(self.text)

    @property
    def line_end(self) -> str:
        """How its first line ends, and so how a new line should."""
        first = self.lines[0]
        return first[len(first.rstrip("\r\n")) :] or "\n"

    @property
    def owner(self) -> str:
        """The URI of what is scored as one module: the notebook, or this document."""
        return self.notebook or self.uri


class Documents:
    """Each change makes a new `Document`, so one that is being analysed never moves."""

    def __init__(self, positions: Positions) -> None:
        self._positions = positions
        self._open: dict[str, Document] = {}
        self._notebooks: dict[str, list[types.NotebookCell]] = {}
        self._notebook_versions: dict[str, int] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._open.values()))

    def get(self, uri: str) -> Document | None:
        """The open document with this URI."""
        document = self._open.get(uri)
        if document is None or document.notebook is None:
            return document
        cells = self.parts(document.notebook)
        if document not in cells:
            return document
        index = cells.index(document)
        return replace(
            document,
            before="".join(with_lf(cell.text) + "\n" for cell in cells[:index]),
            after="".join("\n" + with_lf(cell.text) for cell in cells[index + 1 :]),
        )

    def parts(self, owner: str) -> tuple[Document, ...]:
        """A notebook's Python cells in order, or the one document with this URI."""
        if owner not in self._notebooks:
            return (self._open[owner],) if owner in self._open else ()
        code = (c for c in self._notebooks[owner] if c.kind == types.NotebookCellKind.Code)
        cells = (self._open.get(cell.document) for cell in code)
        return tuple(cell for cell in cells if cell and cell.language == "python")

    def version(self, owner: str) -> int:
        """The version of an open notebook or document."""
        if owner in self._notebook_versions:
            return self._notebook_versions[owner]
        return self._open[owner].version

    def open(self, item: types.TextDocumentItem, notebook: str | None = None) -> None:
        """Start to follow a document, or a cell of a notebook."""
        path = local_path(notebook or item.uri)
        self._open[item.uri] = Document(
            item.uri, item.text, item.version, path, item.language_id, notebook
        )

    def change(
        self,
        target: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> str | None:
        """Apply edits in order. Returns the text before them, or None if it is not open."""
        document = self._open.get(target.uri)
        if document is None:
            return None
        text = document.text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = self._positions.span(text, change.range)
                text = text[:start] + change.text + text[end:]
            else:
                text = change.text
        self._open[target.uri] = replace(document, text=text, version=target.version)
        return document.text

    def close(self, uri: str) -> None:
        """Forget a document or a cell."""
        self._open.pop(uri, None)

    def open_notebook(self, notebook: types.NotebookDocument) -> None:
        """Start to follow the order of a notebook's cells."""
        self._notebooks[notebook.uri] = list(notebook.cells)
        self._notebook_versions[notebook.uri] = notebook.version

    def rearrange(
        self,
        notebook: types.VersionedNotebookDocumentIdentifier,
        changes: types.NotebookDocumentCellChanges,
    ) -> None:
        """Add, remove, move or retype a notebook's cells."""
        self._notebook_versions[notebook.uri] = notebook.version
        cells = self._notebooks.setdefault(notebook.uri, [])
        if changes.structure:
            array = changes.structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or []
        retyped = {cell.document: cell for cell in changes.data or []}
        cells[:] = [retyped.get(cell.document, cell) for cell in cells]

    def close_notebook(self, uri: str) -> None:
        """Forget the order of a notebook's cells."""
        self._notebooks.pop(uri, None)
        self._notebook_versions.pop(uri, None)
