"""The open buffers and the files on disk, as the predictor has been told of them so far."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from burnish.errors import BurnishError
from burnish.next_edit.intent import TypedEdit
from burnish.next_edit.predictor import nearest_first
from burnish.project.content import read_bytes
from burnish.project.sources import decode
from burnish.quality.syntax.source import normalize
from burnish_lsp.transport.documents import Document


def file_of(document: Document) -> str:
    """A file goes by its path, as one path has many URIs. A cell or a new buffer has only a URI."""
    return str(document.path) if document.path and not document.notebook else document.uri


class EditorTexts:
    """The predictor's thread lags behind the editor, so it has its own list of `documents`."""

    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}

    def document(self, file: str) -> Document | None:
        """The open one, or else the file on disk, with a version of -1."""
        return self.documents.get(file) or _on_disk(file)

    def text(self, file: str) -> str | None:
        document = self.document(file)
        return normalize(document.text) if document else None

    def saved(self, file: str) -> str | None:
        document = _on_disk(file)
        return normalize(document.text) if document else None

    def beside(self, edit: TypedEdit) -> list[tuple[str, str]]:
        edited = self.documents.get(edit.file)
        if edited and edited.notebook:
            cells = (it for it in self.documents.values() if it.notebook == edited.notebook)
            return [(cell.uri, edit.path) for cell in cells if cell.language == "python"]
        if edit.path not in edit.index.modules or not Path(edit.file).is_absolute():
            return []
        root = Path(edit.file).parents[len(PurePosixPath(edit.path).parts) - 1]
        return [(str(root / it), it) for it in nearest_first(edit.index.modules, edit.path)]


def _on_disk(file: str) -> Document | None:
    if (path := Path(file)).is_absolute():
        with suppress(BurnishError):
            return Document(path.as_uri(), decode(read_bytes(path))[0], -1, path)
    return None
