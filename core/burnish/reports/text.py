"""The report for a terminal. It has colours, which the command strips where they do not belong."""

from collections.abc import Iterator, Sequence

from burnish.project.change import ChangeReport
from burnish.project.figures import summarize
from burnish.project.scored import Scored, safe_fixes
from burnish.reports.change_text import render_change
from burnish.reports.summary import describe_unjudged, place, worst_files, worst_functions
from burnish.reports.terminal import BOLD, DIM, RED, style
from burnish.reports.text_parts import finding_lines, paragraphs, score_text
from burnish.wording import counted, printable

_MAX_FUNCTIONS = 10
_WIDEST_NAME = 44


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """The worst functions, then each file's findings, then the project's figures."""
    if change:
        return render_change(change)
    return paragraphs([_functions(results), *map(_file, worst_files(results)), _totals(results)])


def _functions(results: Sequence[Scored]) -> Iterator[str]:
    worst = worst_functions(results, _MAX_FUNCTIONS)
    if worst:
        yield style("Worst functions", BOLD)
    width = min(max((len(function.name) for _, function in worst), default=0), _WIDEST_NAME)
    for scored, function in worst:
        where = style(f"{printable(scored.report.path)}:{place(function)}", DIM)
        yield f"  {score_text(function.score, 3)}  {printable(function.name):<{width}}  {where}"


def _file(scored: Scored) -> Iterator[str]:
    report = scored.report
    figure = "partly judged" if report.score is None else score_text(report.score)
    yield f"{style(printable(report.path), BOLD)}  {figure}"
    width = max(len(place(finding)) for finding in report.findings)
    for finding in report.findings:
        yield from finding_lines(scored, finding, f"  {place(finding):<{width}}")


def _totals(results: Sequence[Scored]) -> Iterator[str]:
    summary = summarize(results)
    if summary.score is not None:
        size = f"{counted(summary.judged, 'file')}, {counted(summary.lines, 'line')}"
        yield f"{style('Score', BOLD)} {score_text(summary.score)} of 100 ({size})"
        yield "  " + "  ".join(f"{name} {score_text(n)}" for name, n in summary.dimensions.items())
    if (tests := summary.tests) and tests.score is not None:
        size = f"{counted(tests.judged, 'file')}, {counted(tests.lines, 'line')}"
        yield f"Tests {score_text(tests.score)}, counted apart ({size})"
    if summary.severities:
        kinds = ", ".join(f"{n:,} {severity}" for severity, n in summary.severities.items())
        total = counted(sum(summary.severities.values()), "finding")
        yield f"{total}: {kinds}. `burnish rules RULE` explains one."
    elif summary.judged:
        yield "No findings."
    if fixable := sum(map(safe_fixes, results)):
        yield f"--fix can fix about {fixable:,} of them."
    if summary.unjudged:
        yield style(describe_unjudged(summary.unjudged), RED)
    if not results:
        yield "No Python files to score."
