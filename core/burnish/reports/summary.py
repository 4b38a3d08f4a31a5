"""Figures and places for a whole project, which the formats share."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.project.paths import absolute
from burnish.project.scored import Scored, cell_of
from burnish.quality.model.finding import DIMENSIONS, WEIGHTS, Dimension, Finding, Severity
from burnish.quality.model.report import FunctionScore
from burnish.wording import counted

GOOD = 90
FAIR = 70


@dataclass(frozen=True)
class Summary:
    """Scores are means over the files, weighted by lines. Severities: the worst first.

    A file that was not judged counts as 0, so that breaking a weak file is no gain.
    """

    score: int | None
    dimensions: dict[Dimension, int]
    severities: dict[Severity, int]
    judged: int
    unjudged: int
    lines: int


def summarize(results: Sequence[Scored]) -> Summary:
    """The figures of a project, or of any part of it."""
    judged = [scored for scored in results if scored.report.score is not None]
    lines = sum(scored.lines for scored in judged)
    weight = sum(scored.lines for scored in results)

    def mean(dimension: Dimension | None) -> int:
        total = sum(scored.lines * _score(scored, dimension) for scored in judged)
        # 100 is kept for code with no finding.
        return min(round(total / weight), 99) if total < 100 * weight else 100

    found = Counter(finding.severity for scored in results for finding in scored.report.findings)
    return Summary(
        score=mean(None) if judged else None,
        dimensions={dimension: mean(dimension) for dimension in DIMENSIONS if judged},
        severities={level: found[level] for level in reversed(WEIGHTS) if level in found},
        judged=len(judged),
        unjudged=len(results) - len(judged),
        lines=lines,
    )


def describe_unjudged(count: int) -> str:
    """What the files with no score do to the project's."""
    return f"{counted(count, 'file')} could not be judged, and count{'s' * (count == 1)} as 0."


def worst_functions(results: Sequence[Scored], most: int) -> list[tuple[Scored, FunctionScore]]:
    """The functions with the lowest scores, of those that hold a listed finding."""
    weak = [
        (scored, function)
        for scored in results
        for function in scored.report.functions
        if function.score < 100 and any(_holds(function, f) for f in scored.report.findings)
    ]
    return heapq.nsmallest(most, weak, key=lambda pair: pair[1].score)


def worst_files(results: Sequence[Scored]) -> list[Scored]:
    """The files that have findings: those with no score first, then by score."""
    weak = [scored for scored in results if scored.report.findings]
    return sorted(weak, key=lambda scored: scored.report.score or 0)


def place(item: Finding | FunctionScore) -> str:
    """Such as `12:5`, or `cell 3:12:5`."""
    cell = cell_of(item)
    column = f":{item.column}" if isinstance(item, Finding) else ""
    return f"{f'cell {cell}:' if cell else ''}{item.line}{column}"


def from_folder(path: Path, folder: Path) -> Path:
    """A path relative to a folder if it lies there, and else absolute."""
    whole = absolute(path)
    return whole.relative_to(folder) if whole.is_relative_to(folder) else whole


def _score(scored: Scored, dimension: Dimension | None) -> int:
    report = scored.report
    return report.dimensions[dimension] if dimension and report.dimensions else report.score or 0


def _holds(function: FunctionScore, finding: Finding) -> bool:
    return function.line <= finding.line <= function.end_line and cell_of(function) == cell_of(
        finding
    )
