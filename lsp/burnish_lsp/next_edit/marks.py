"""A next edit as an editor gets it."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from lsprotocol import types

from burnish.feedback.record import NEXT_EDIT
from burnish.quality.model.finding import Edit
from burnish_lsp.features.edits import text_edits, workspace_edit
from burnish_lsp.transport.documents import Document, name_of
from burnish_lsp.transport.server import BurnishServer

_MAX_QUOTED = 40


@dataclass(frozen=True)
class NextEditMark:
    """`old` is the text that goes. `placeholder` is a span of the edit's text to type over."""

    kind: str
    document: Document
    edit: Edit
    old: str
    placeholder: tuple[int, int] | None

    @property
    def version(self) -> int | None:
        """None for a file that is not open."""
        return self.document.version if self.document.version >= 0 else None

    @property
    def recorded_as(self) -> str:
        return NEXT_EDIT + self.kind

    @property
    def summary(self) -> str:
        old, new = (_shortened(it) for it in (self.old, self.edit.text))
        return f"{old} → {new}" if old and new else f"add {new}" if new else f"remove {old}"


def _shortened(text: str) -> str:
    text = " ".join(text.split()).strip(", ")
    return text if len(text) <= _MAX_QUOTED else f"{text[: _MAX_QUOTED - 1]}…"


def as_json(server: BurnishServer, mark: NextEditMark) -> dict[str, Any]:
    (edit,) = text_edits(server, mark.document, [mark.edit])
    return {
        "kind": mark.kind,
        "uri": mark.document.uri,
        "version": mark.version,
        "range": edit.range,
        "newText": edit.new_text,
        "summary": mark.summary,
        "placeholder": mark.placeholder and mark.edit.text[slice(*mark.placeholder)],
    }


def as_action(server: BurnishServer, mark: NextEditMark) -> types.CodeAction:
    edit = workspace_edit(server, [(mark.document, [mark.edit])])
    for change in edit.document_changes or ():
        if isinstance(change, types.TextDocumentEdit):
            change.text_document.version = mark.version
    place = f"{PurePath(name_of(mark.document.uri)).name}:{mark.edit.line}"
    title = f"Burnish: next edit at {place}, {mark.summary}"
    return types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)
