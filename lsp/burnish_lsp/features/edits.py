"""Changes to a module's text, as the edits that an editor applies."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from burnish.quality.model.finding import Edit
from burnish.quality.syntax.source import BOM
from burnish_lsp.scores.linemap import surviving_lines
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.positions import split_lines
from burnish_lsp.transport.server import BurnishServer

_PREVIEW = "preview"


def edits_to(document: Document, text: str) -> Iterator[Edit]:
    """Edits of whole lines that give `text`. Small ones leave the cursor and folds in place."""
    old, new = (split_lines(each.removeprefix(BOM)) for each in (document.text, text))
    same = [(a, b) for a, b in surviving_lines(old, new).items() if old[a - 1] == new[b - 1]]
    last_old = last_new = 0
    for next_old, next_new in [*same, (len(old) + 1, len(new) + 1)]:
        if (next_old, next_new) != (last_old + 1, last_new + 1):
            yield Edit(last_old + 1, 1, next_old, 1, "".join(new[last_new : next_new - 1]))
        last_old, last_new = next_old, next_new


def workspace_edit(
    server: BurnishServer, changes: Iterable[tuple[Document, Iterable[Edit]]]
) -> types.WorkspaceEdit:
    """With versions where the client checks them, so that a late edit cannot garble new text."""
    listed = [(document, text_edits(server, document, edits)) for document, edits in changes]
    listed = [(document, edits) for document, edits in listed if edits]
    if not server.client_can("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit({document.uri: edits for document, edits in listed})
    target = types.OptionalVersionedTextDocumentIdentifier
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(target(document.uri, document.version), edits)
            for document, edits in listed
        ]
    )


def with_preview(
    server: BurnishServer, edit: types.WorkspaceEdit, label: str
) -> types.WorkspaceEdit:
    """Has the editor show the edit and ask, if it can.

    VS Code leaves each change that needs confirming unticked, so that Apply would do nothing. Only
    an empty change is therefore marked.
    """
    first = next(iter(edit.document_changes or ()), None)
    can_ask = server.client_can("workspace.workspace_edit.change_annotation_support")
    if can_ask is not None and isinstance(first, types.TextDocumentEdit):
        start = first.edits[0].range.start
        first.edits = [
            types.AnnotatedTextEdit(_PREVIEW, types.Range(start, start), ""),
            *first.edits,
        ]
        edit.change_annotations = {_PREVIEW: types.ChangeAnnotation(label, needs_confirmation=True)}
    return edit


def text_edits(
    server: BurnishServer, document: Document, edits: Iterable[Edit]
) -> list[types.TextEdit]:
    """In the client's columns, and with the document's line ends."""
    return [
        types.TextEdit(
            server.positions.range_of(document.lines, edit),
            edit.text if "\r" in edit.text else edit.text.replace("\n", document.line_end),
        )
        for edit in edits
    ]
