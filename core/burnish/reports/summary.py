"""The worst code of a project, and its places, which the formats share."""

import heapq
from collections.abc import Sequence
from pathlib import Path

from burnish.project.paths import absolute, is_present
from burnish.project.scored import Scored, cell_of
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore
from burnish.wording import counted

GOOD = 90
FAIR = 70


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


def from_repository(path: Path) -> Path:
    """A path from the top of its repository or, outside any, from the working folder."""
    return from_folder(path, _repository_of(absolute(path).parent) or Path.cwd())


def _repository_of(folder: Path) -> Path | None:
    """In a submodule of the repository that is being worked in, that is still the latter."""
    here = Path.cwd()
    tops = [it for it in (folder, *folder.parents) if is_present(it / ".git")]
    return next((it for it in tops if here.is_relative_to(it)), next(iter(tops), None))


def _holds(function: FunctionScore, finding: Finding) -> bool:
    return function.line <= finding.line <= function.end_line and cell_of(function) == cell_of(
        finding
    )
