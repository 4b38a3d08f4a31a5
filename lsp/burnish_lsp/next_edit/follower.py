"""The predictor, in the editor's terms. It reads files, so it runs off the event loop."""

from collections.abc import Callable, Iterable

from burnish.index.project import ALONE, Index, IndexView
from burnish.next_edit.intent import TypedEdit
from burnish.next_edit.predictor import Predictor
from burnish.quality.model.finding import Edit
from burnish.quality.syntax.source import Source, normalize
from burnish_lsp.next_edit.marks import NextEditMark
from burnish_lsp.next_edit.texts import EditorTexts, file_of
from burnish_lsp.transport.documents import Document


class Follower:
    def __init__(self) -> None:
        self._texts = EditorTexts()
        self.predictor = Predictor(self._texts)

    def changed(self, before: str, document: Document, view: IndexView | None) -> None:
        """Until its project has been indexed, a text stands alone."""
        path, index = (view.path, view.index) if view else (ALONE, Index({}))
        texts = normalize(before), normalize(document.text)
        self.predictor.changed(TypedEdit(file_of(document), path, index, *texts))

    def mark(
        self, documents: Iterable[Document], is_late: Callable[[], bool]
    ) -> NextEditMark | None:
        """`documents` are those that were open after the last change that it has been told of."""
        self._texts.documents = {file_of(it): it for it in documents}
        found = None if is_late() else self.predictor.next_edit(is_late)
        document = self._texts.document(found.file) if found else None
        if not found or not document or normalize(document.text) != found.text:
            return None
        source, change = Source(found.text), found.change
        edit = Edit(*source.position(change.start), *source.position(change.end), change.text)
        return NextEditMark(
            found.kind, document, edit, found.text[change.start : change.end], change.placeholder
        )
