"""A file's findings with the code that they are about, in a form that formatting does not alter."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property

from burnish.errors import BurnishError
from burnish.project.change import AddedSuppression
from burnish.project.indexing import Reader
from burnish.project.scored import Scored, cell_of, function_at
from burnish.project.sources import SourceFile, parse_source
from burnish.prompt.context import with_lf
from burnish.quality.model.finding import Finding
from burnish.quality.syntax.source import STRING_OR_COMMENT

_FORMATTING = re.compile(r"""[\s(),\\'"]+""")
_COMPARED_CHARACTERS = 2000


@dataclass(frozen=True, eq=False)
class Spot:
    """`row` counts through the file from 0. `body` is the function's, for a finding on a `def`."""

    finding: Finding
    row: int
    code: str
    function: str
    body: str
    is_hidden: bool


class Side:
    """One file, before or after a change."""

    def __init__(self, scored: Scored, read: Reader) -> None:
        self.scored = scored
        try:
            self._source = parse_source(read(), scored.path)
        except BurnishError:
            self._source = SourceFile("", "utf-8")
        cells = {cell.number: cell.code for cell in self._source.cells}
        self._lines: list[str] = []
        self._starts: dict[int | None, int] = {}
        for cell, code in (cells or {0: self._source.text}).items():
            self._starts[cell or None] = len(self._lines)
            self._lines += _without_comments(with_lf(code)).split("\n")

    @cached_property
    def rows(self) -> list[str]:
        """Each line's code."""
        return list(map(_squeezed, self._lines))

    @cached_property
    def spots(self) -> list[Spot]:
        """The findings, those that a comment hides included."""
        shown = [self._spot(it, is_hidden=False) for it in self.scored.report.findings]
        hidden = dict.fromkeys(finding for it in self.suppressions for finding in it.hides)
        return shown + [self._spot(finding, is_hidden=True) for finding in hidden]

    @cached_property
    def suppressions(self) -> list[AddedSuppression]:
        """Each as it would be named, if it were added."""
        return [
            AddedSuppression(*self._in_cell(it.line), it.text, it.hides)
            for it in self.scored.report.suppressions
        ]

    @cached_property
    def syntax(self) -> str | None:
        """The same for two texts that differ only in comments and layout."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.dump(ast.parse(self._source.code))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None

    def code_at(self, suppression: AddedSuppression) -> str:
        """The code on a suppression's line."""
        return self.rows[self._row(suppression.line, suppression.cell)]

    def _in_cell(self, line: int) -> tuple[int, int | None]:
        if not (self._source.joined and self._source.cells):
            return line, None
        index, local = self._source.joined.locate(line)
        return local, self._source.cells[index].number

    def _row(self, line: int, cell: int | None) -> int:
        return min(self._starts.get(cell, 0) + line, len(self._lines)) - 1

    def _spot(self, finding: Finding, *, is_hidden: bool) -> Spot:
        line, cell = self._in_cell(finding.line) if is_hidden else (finding.line, cell_of(finding))
        row = self._row(line, cell)
        lines = self._lines[row : row + finding.end_line - finding.line + 1] or [""]
        lines[-1] = lines[-1][: finding.end_column - 1]
        code = _squeezed("".join(lines)[finding.column - 1 :])
        function = function_at(self.scored.report, line, cell)
        is_whole = function is not None and function.line == line
        end = self._row(function.end_line, cell) + 1 if function and is_whole else row
        body = "".join(self.rows[row:end])[:_COMPARED_CHARACTERS]
        name = function.name if function else ""
        return Spot(finding, row, code[:_COMPARED_CHARACTERS], name, body, is_hidden)


def _without_comments(code: str) -> str:
    return STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], code)


def _squeezed(code: str) -> str:
    return _FORMATTING.sub("", code)
