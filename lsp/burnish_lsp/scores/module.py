"""What is scored as one: a document, or a notebook's Python cells joined."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from lsprotocol import types

from burnish.project.notebook import Joined, join_cells
from burnish.quality.model.finding import Edit, Finding
from burnish.quality.model.report import Report
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.positions import Positions

_LINE_MENTION = re.compile(r"\bline (\d{1,9})\b")


@dataclass(frozen=True)
class OpenModule:
    """Lines count from 1, in `source` unless a document is named."""

    uri: str
    version: int
    parts: tuple[Document, ...]

    @property
    def is_notebook(self) -> bool:
        """Whether the parts are cells."""
        return self.parts[0].notebook is not None

    @property
    def path(self) -> Path | None:
        """Its file, if it has one."""
        return self.parts[0].path

    @property
    def source(self) -> str:
        """The Python to score."""
        return self._joined.source if self._joined else self.parts[0].text

    @cached_property
    def lines(self) -> list[str]:
        """Each line of `source` as the user wrote it, magics and all."""
        if self._joined is None:
            return self.parts[0].lines
        places = map(self.locate, range(1, self.source.count("\n") + 1))
        return [document.lines[line - 1] for document, line in places]

    def part(self, uri: str) -> Document | None:
        """The document or cell with this URI."""
        return next((document for document in self.parts if document.uri == uri), None)

    def locate(self, line: int) -> tuple[Document, int]:
        """The document that a line came from, and its number there."""
        cell, number = self._joined.locate(line) if self._joined else (0, line)
        return self.parts[cell], number

    def line_of(self, uri: str, line: int) -> int:
        """The way back from `locate`; 0 for a line that is not there."""
        return self._lines_by_origin.get((uri, line), 0) if self._joined else line

    def localised(self, finding: Finding) -> tuple[Document, Finding]:
        """A finding's document, and the finding with its range counted there."""
        cell, local = self._joined.in_cell(finding) if self._joined else (0, finding)
        return self.parts[cell], local

    def placed(self, edits: Iterable[Edit]) -> list[tuple[Document, list[Edit]]]:
        """Edits of `source`, by their documents. None of them if a notebook cannot take one."""
        by_cell = self._joined.in_cells(edits) if self._joined else {0: list(edits)}
        return [(self.parts[cell], own) for cell, own in (by_cell or {}).items()]

    def range_of(self, finding: Finding, positions: Positions) -> types.Range:
        """A finding's range in its document."""
        document, local = self.localised(finding)
        return positions.range_of(document.lines, local)

    def reworded(self, report: Report) -> Report:
        """A report whose sentences name lines as the user sees them: in a notebook, by cell."""
        joined = self._joined
        if joined is None:
            return report

        def in_cell(mention: re.Match[str]) -> str:
            cell, line = joined.locate(int(mention[1]))
            return f"line {line} of code cell {cell + 1}"

        reword = partial(_LINE_MENTION.sub, in_cell)
        findings = [replace(found, message=reword(found.message)) for found in report.findings]
        return replace(report, error=report.error and reword(report.error), findings=findings)

    @cached_property
    def _joined(self) -> Joined | None:
        return join_cells([cell.text for cell in self.parts]) if self.is_notebook else None

    @cached_property
    def _lines_by_origin(self) -> dict[tuple[str, int], int]:
        places = map(self.locate, range(1, len(self.lines) + 1))
        return {(document.uri, number): line for line, (document, number) in enumerate(places, 1)}
