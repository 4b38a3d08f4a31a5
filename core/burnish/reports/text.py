"""The report for a terminal. It has colours, which the command strips where they do not belong."""

from collections.abc import Iterator, Sequence

from burnish.project.scored import Scored, safe_fixes
from burnish.quality.model.finding import Severity
from burnish.reports.summary import (
    FAIR,
    GOOD,
    describe_unjudged,
    place,
    summarize,
    worst_files,
    worst_functions,
)
from burnish.reports.terminal import BLUE, BOLD, BRIGHT_RED, CYAN, DIM, GREEN, RED, YELLOW, style
from burnish.wording import counted, printable

_MAX_FUNCTIONS = 10
_WIDEST_NAME = 44
_COLOURS: dict[Severity, int] = {
    "critical": BRIGHT_RED,
    "high": RED,
    "medium": YELLOW,
    "low": CYAN,
    "info": BLUE,
}


def render(results: Sequence[Scored]) -> str:
    """The worst functions, then each file's findings, then the project's figures."""
    blocks = [_functions(results), *map(_file, worst_files(results)), _totals(results)]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def _functions(results: Sequence[Scored]) -> Iterator[str]:
    worst = worst_functions(results, _MAX_FUNCTIONS)
    if worst:
        yield style("Worst functions", BOLD)
    width = min(max((len(function.name) for _, function in worst), default=0), _WIDEST_NAME)
    for scored, function in worst:
        where = style(f"{printable(scored.report.path)}:{place(function)}", DIM)
        yield f"  {_score(function.score, 3)}  {printable(function.name):<{width}}  {where}"


def _file(scored: Scored) -> Iterator[str]:
    report = scored.report
    figure = "partly judged" if report.score is None else _score(report.score)
    yield f"{style(printable(report.path), BOLD)}  {figure}"
    width = max(len(place(finding)) for finding in report.findings)
    for finding in report.findings:
        severity = style(f"{finding.severity:<8}", _COLOURS[finding.severity])
        rule = style(f"[{finding.rule}]", DIM)
        yield f"  {place(finding):<{width}}  {severity}  {printable(finding.message)} {rule}"


def _totals(results: Sequence[Scored]) -> Iterator[str]:
    summary = summarize(results)
    if summary.score is not None:
        size = f"{counted(summary.judged, 'file')}, {counted(summary.lines, 'line')}"
        yield f"{style('Score', BOLD)} {_score(summary.score)} of 100 ({size})"
        yield "  " + "  ".join(f"{name} {_score(n)}" for name, n in summary.dimensions.items())
    if summary.severities:
        kinds = ", ".join(f"{n:,} {severity}" for severity, n in summary.severities.items())
        total = counted(sum(summary.severities.values()), "finding")
        yield f"{total}: {kinds}. `burnish rules RULE` explains one."
    elif summary.judged:
        yield "No findings."
    if fixable := sum(map(safe_fixes, results)):
        yield f"--fix can fix up to {fixable:,} of them."
    if summary.unjudged:
        yield style(describe_unjudged(summary.unjudged), RED)
    if not results:
        yield "No Python files to score."


def _score(score: int, width: int = 0) -> str:
    colour = GREEN if score >= GOOD else YELLOW if score >= FAIR else RED
    return style(str(score).rjust(width), colour, BOLD)
