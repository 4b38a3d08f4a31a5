"""What to show while a half-typed line keeps a module from being judged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report
from burnish_lsp.scores.linemap import moved, surviving_lines
from burnish_lsp.scores.module import OpenModule

_DEFINITION = re.compile(r"\s*(?:async\s+)?def\s+(\w+)")


@dataclass(frozen=True)
class Judged:
    """A version of a module, and its report."""

    module: OpenModule
    report: Report


def hold(good: Judged, broken: Judged) -> tuple[Report, frozenset[int]]:
    """The last good report, moved to the broken text, with its error; and the lines of the
    functions that were edited since, whose scores are out of date.

    What could be judged of the broken text counts only on edited lines: elsewhere it is often an
    echo of the break, such as an import whose only user does not parse.
    """
    lines = broken.module.lines
    survivors = surviving_lines(good.module.lines, lines)
    if not any(good.module.lines[line - 1].strip() for line in survivors):
        return broken.report, frozenset()
    edited = set(range(1, len(lines) + 1)) - set(survivors.values())
    functions = {f.line: f for f in broken.report.functions if f.line in edited}
    stale = set()
    for old, new in _followed(good.report.functions, survivors, _headers(lines, edited)):
        functions[new.line] = new
        if _was_edited(old, new, survivors, lines, edited):
            stale.add(new.line)
    report = replace(
        broken.report,
        score=good.report.score,
        dimensions=good.report.dimensions,
        findings=_merged(good.report, broken.report, survivors, edited),
        functions=[functions[line] for line in sorted(functions)],
    )
    return report, frozenset(stale)


def _merged(
    good: Report, broken: Report, survivors: dict[int, int], edited: set[int]
) -> list[Finding]:
    findings = [new for old in good.findings if (new := moved(old, survivors))]
    findings += [finding for finding in broken.findings if finding.line in edited]
    return sorted(findings, key=lambda finding: (finding.line, finding.column, finding.rule))


def _headers(lines: Sequence[str], edited: set[int]) -> dict[str, int]:
    """The edited lines that start a function, by its name."""
    return {match[1]: n for n in sorted(edited) if (match := _DEFINITION.match(lines[n - 1]))}


def _followed(
    functions: Sequence[FunctionScore], survivors: dict[int, int], headers: dict[str, int]
) -> Iterator[tuple[FunctionScore, FunctionScore]]:
    for function in functions:
        line = survivors.get(function.line) or headers.get(function.name.rpartition(".")[2])
        if line:
            end = survivors.get(function.end_line, line + function.end_line - function.line)
            first = line + function.first_line - function.line
            yield function, replace(function, line=line, end_line=end, first_line=first)


def _was_edited(
    old: FunctionScore,
    new: FunctionScore,
    survivors: dict[int, int],
    lines: Sequence[str],
    edited: set[int],
) -> bool:
    if any(line not in survivors for line in range(old.line, old.end_line + 1)):
        return True
    if new.end_line - new.line != old.end_line - old.line:
        return True
    # A line typed below its last one belongs to it if it is indented deeper than the `def`.
    below = next((n for n in range(new.end_line + 1, len(lines) + 1) if lines[n - 1].strip()), 0)
    return below in edited and _indent(lines[below - 1]) > _indent(lines[new.line - 1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
