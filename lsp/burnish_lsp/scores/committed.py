"""A module as the last commit has it."""

from collections.abc import Sequence
from pathlib import Path

from burnish.errors import BurnishError
from burnish.index.project import IndexView
from burnish.project.git import text_at
from burnish.project.ipynb import code_cells
from burnish.quality.linter.pipeline import score_in
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish_lsp.scores.holding import Judged
from burnish_lsp.scores.linemap import surviving_lines
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.transport.documents import Document


class LastCommit:
    """`judged` is None for a module that is new, or in no repository."""

    def __init__(self) -> None:
        self.judged: Judged | None = None
        self._seen: IndexView | None = None
        self._asked: tuple[int, str, Options] | None = None
        self._scored: tuple[str, str, Options] | None = None

    def update(
        self, module: OpenModule, name: str, options: Options, commits: int, view: IndexView | None
    ) -> None:
        """Ask git again if `commits` has gone up, and score the text again if it differs."""
        if view and not (self._seen and view.index.agrees(view.path, self._seen.answers)):
            self._asked = self._scored = None
        if module.path is None or self._asked == (commits, name, options):
            return
        old = _as_committed(module, module.path)
        if old is None:
            self.judged = self._scored = None
            self._seen = view
        elif self._scored != (old.source, name, options):
            self.judged = Judged(old, score_in(view, old.source, name, options))
            self._scored, self._seen = (old.source, name, options), view
        self._asked = (commits, name, options)


def in_changed_code(
    findings: Sequence[Finding], lines: Sequence[str], committed: Judged
) -> list[Finding]:
    """The findings on changed lines, and those that a change caused on an unchanged one."""
    survivors = surviving_lines(committed.module.lines, lines)
    old = {(finding.rule, survivors.get(finding.line)) for finding in committed.report.findings}
    return [finding for finding in findings if (finding.rule, finding.line) not in old]


def _as_committed(module: OpenModule, path: Path) -> OpenModule | None:
    text = text_at(path)
    if text is None:
        return None
    try:
        texts = [cell.code for cell in code_cells(text)] if module.is_notebook else [text]
    except BurnishError:
        return None
    notebook = module.parts[0].notebook
    parts = tuple(Document(module.uri, code, 0, path, notebook=notebook) for code in texts)
    return OpenModule(module.uri, 0, parts) if parts else None
