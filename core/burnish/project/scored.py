"""The result for one file of a project."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from burnish.quality.model.finding import Finding, Step
from burnish.quality.model.naming import is_test_file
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
    """A file's report, and its lines of code. `repeatable`: another run would give the same.

    `name` is its path from its project's folder. `answers` holds, packed, all that the report
    took from the project's index.
    """

    report: Report
    lines: int = 0
    repeatable: bool = True
    name: str = ""
    answers: bytes = b""

    @property
    def path(self) -> Path:
        """The file, spelled as it was named."""
        return Path(self.report.path)

    @property
    def is_test(self) -> bool:
        """Whether it counts with the tests, and not with the product's code."""
        return is_test_file(self.name)

    def path_of(self, step: Step) -> str:
        """The file that a step of a flow lies in, spelled as this one is."""
        if not step.path:
            return self.report.path
        root = self.path.joinpath(*[".."] * len(PurePosixPath(self.name or self.path).parts))
        return Path(os.path.normpath(root / step.path)).as_posix()


def function_at(report: Report, line: int, cell: int | None) -> FunctionScore | None:
    """The innermost function that holds a line."""
    around = (it for it in report.functions if it.line <= line <= it.end_line)
    return max((it for it in around if cell_of(it) == cell), key=lambda it: it.line, default=None)


def cell_of(item: Finding | FunctionScore) -> int | None:
    """The notebook cell, counting all cells from 1. None in a plain file."""
    return item.cell if isinstance(item, CellFinding | CellFunction) else None


def safe_fixes(scored: Scored) -> int:
    """How many of a file's findings `--fix` may fix. It leaves a file with an error alone."""
    findings = [] if scored.report.error else scored.report.findings
    return sum(1 for finding in findings if finding.fix and finding.fix.safe)
