"""The result for one file of a project."""

from dataclasses import dataclass
from pathlib import Path

from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report


@dataclass(frozen=True, kw_only=True)
class CellFinding(Finding):
    """A finding in a notebook. Its lines count within `cell`; `file_line` counts in the JSON."""

    cell: int
    file_line: int


@dataclass(frozen=True, kw_only=True)
class CellFunction(FunctionScore):
    """A function in a notebook. Its lines count within `cell`."""

    cell: int


@dataclass(frozen=True)
class Scored:
    """A file's report, and its lines of code. `repeatable`: another run would give the same."""

    report: Report
    lines: int = 0
    repeatable: bool = True

    @property
    def path(self) -> Path:
        """The file, spelled as it was named."""
        return Path(self.report.path)


def cell_of(item: Finding | FunctionScore) -> int | None:
    """The notebook cell, counting all cells from 1. None in a plain file."""
    return item.cell if isinstance(item, CellFinding | CellFunction) else None


def safe_fixes(scored: Scored) -> int:
    """How many of a file's findings `--fix` may fix. It leaves a file with an error alone."""
    findings = [] if scored.report.error else scored.report.findings
    return sum(1 for finding in findings if finding.fix and finding.fix.safe)
