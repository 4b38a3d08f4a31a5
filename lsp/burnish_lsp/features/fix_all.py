"""All the safe fixes of a module, as `--fix` would make them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from burnish.project.fixing import fix_cells
from burnish.project.references import References, root_for
from burnish.quality.linter.fixing import fix_source
from burnish.quality.model.finding import Edit, Finding, names_at_stake
from burnish_lsp.features.edits import edits_to
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document


@dataclass(frozen=True)
class Fixer:
    """`others` are the texts of the other open documents. Its methods read files, and block."""

    view: View
    roots: list[Path]
    others: list[str]

    def unused(self, findings: Iterable[Finding]) -> frozenset[str]:
        """Of the names that these findings' fixes would remove, those that no other file uses."""
        names, path = names_at_stake(findings), self.view.module.path
        if path is None:
            return names
        return References(root_for(path, self.roots), self.others).unused(path, names)

    def changes(self) -> list[tuple[Document, list[Edit]]]:
        """The edits for each part of the module."""
        module, report = self.view.module, self.view.report
        if report.error is not None:
            return []
        terms = (report.path, self.view.options, self.unused(report.findings))
        if module.is_notebook:
            texts = fix_cells([cell.text for cell in module.parts], *terms)
        else:
            texts = [fix_source(module.source, *terms)]
        pairs = zip(module.parts, texts, strict=True)
        return [(part, list(edits_to(part, text))) for part, text in pairs]
