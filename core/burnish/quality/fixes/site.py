"""The small edits that a rule's fix is made of."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count

from burnish.quality.fixes.importing import import_of
from burnish.quality.fixes.place import FindingPlace, Placed, need
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.syntax.source import indentation


@dataclass
class FixSite(FindingPlace):
    """`needs` are the imports and definitions that the next `fix` takes along.

    A fix that makes up a name sets `placeholder`.
    """

    needs: list[Edit] = field(default_factory=list)
    placeholder: str = ""

    def fix(self, title: str, *edits: Edit, safe: bool = False) -> Fix:
        needs, self.needs = dict.fromkeys(self.needs), []
        return Fix(title, (*needs, *edits), safe)

    def imported(self, dotted: str, *, by_name: bool = False) -> str:
        """How the file spells `module.name`. If it must be imported, then `by_name` or whole."""
        spelling, edits = need(import_of(self.file, dotted, self.finding.line, by_name=by_name))
        self.needs += edits
        return spelling

    def fresh(self, *wanted: str) -> str:
        """One of some names, or one like the first, which means nothing else here."""
        taken = self.file.names_near(self.scope)
        names = chain(wanted, (f"{wanted[0]}_{n}" for n in count(2)))
        return next(it for it in names if it not in taken)

    def string(self, value: str) -> str:
        """A literal in the file's quotes, or in the others within an f-string."""
        quote = self.file.quote
        for outer in (it for it in self.path[1:] if isinstance(it, ast.JoinedStr)):
            quote = "'" if self.text(outer).endswith('"') else '"'
        if quote in value or not value.isprintable():
            return repr(value)
        return quote + value.replace("\\", "\\\\") + quote

    def between(self, start: int, end: int, text: str) -> Edit:
        source = self.file.source
        return Edit(*source.position(start), *source.position(end), text)

    def replace(self, node: Placed, text: str) -> Edit:
        return self.between(*self.span(node), text)

    def after(self, node: Placed, text: str) -> Edit:
        return self.between(self.span(node)[1], self.span(node)[1], text)

    def rename(self, node: ast.expr, attribute: str) -> Edit:
        """Another last part for `a.b`."""
        end, old = self.span(node)[1], need(node.attr if isinstance(node, ast.Attribute) else None)
        return self.between(end - len(old), end, attribute)

    def above(self, statement: ast.stmt, *lines: str) -> Edit:
        """Lines before a statement and its comments. A tab stands for one level of indentation."""
        margin, line, text = self.margin(statement), statement.lineno, self.file.source.lines
        need(not getattr(statement, "decorator_list", None))
        while line > 1 and margin and text[line - 2].startswith(f"{margin}#"):
            line -= 1
        return Edit(line, 1, line, 1, self._laid_out(margin, lines) + "\n")

    def below(self, statement: ast.stmt, *lines: str) -> Edit:
        line = statement.end_lineno or statement.lineno
        end = len(self.file.source.lines[line - 1]) + 1
        return Edit(line, end, line, end, "\n" + self._laid_out(self.margin(statement), lines))

    def instead(self, statement: ast.stmt, *lines: str) -> Edit:
        return self.replace(statement, self._laid_out(self.margin(statement), lines).lstrip())

    def remove(self, statement: ast.stmt) -> Edit:
        """Leaves its comment, and `pass` in a block that would be empty."""
        self.margin(statement)
        start, end = self.span(statement)
        rest = self.file.source.text[end:].partition("\n")[0]
        if len(self.tree.block(statement)) == 1:
            return self.replace(statement, "pass")
        if rest.strip():
            return self.between(start, end + len(indentation(rest)), "")
        return Edit(statement.lineno, 1, (statement.end_lineno or 0) + 1, 1, "")

    def indent(self, first: int, last: int) -> list[Edit]:
        """Some lines by one level. Those within a string stay."""
        lines, step = self.file.source.lines, self.file.step
        moved = (n for n in range(first, last + 1) if lines[n - 1].strip())
        return [Edit(n, 1, n, 1, step) for n in moved if n not in self.file.lines_in_strings]

    def _laid_out(self, margin: str, lines: Iterable[str]) -> str:
        step = self.file.step
        levels = ((len(it) - len(it.lstrip("\t")), it.lstrip("\t")) for it in lines)
        return "\n".join(margin + step * depth + text for depth, text in levels)
