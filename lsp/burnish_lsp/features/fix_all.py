"""All the safe fixes of a module, but no refactoring: a save must not reshape a function."""

from burnish.project.fixing import fix_parts
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Edit
from burnish_lsp.features.edits import edits_to
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.transport.documents import Document


def all_fixed(module: OpenModule, subject: Subject) -> list[tuple[Document, list[Edit]]]:
    """The edits for each part of the module. It blocks."""
    cells = [it.text for it in module.parts] if module.is_notebook else None
    texts = fix_parts(subject, cells, refactor=False)
    pairs = zip(module.parts, texts, strict=True)
    return [(part, list(edits_to(part, text))) for part, text in pairs]
