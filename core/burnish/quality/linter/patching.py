"""A report brought up to date after an edit at one place, without reading the rest again."""

import re
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeVar

from rapidfuzz.distance import Indel

from burnish.index.project import IndexView
from burnish.quality.linter.checks import CheckCache
from burnish.quality.linter.dispatch import dispatch
from burnish.quality.linter.pipeline import analyse, build_report
from burnish.quality.model.figures import judged_report
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.model.report import Report
from burnish.quality.rules.maintainability.leftovers import UNUSED_IMPORT
from burnish.quality.syntax.edited import Outline, edited_region
from burnish.quality.syntax.excerpt import Excerpt
from burnish.quality.syntax.source import NAME, STRING_OR_COMMENT

_VARIABLE = re.compile(rf"(?<![\w.]){NAME.pattern}")


class _Movable(Protocol):
    @property
    def line(self) -> int: ...

    def moved(self, lines: int) -> Self: ...


Placed = TypeVar("Placed", bound=_Movable)


@dataclass(frozen=True)
class Snapshot:
    """A normalized text and its report, which has a score.

    `slow` holds the rule and line of the findings whose analyzers are not run on an edit, and
    `silenced` the rules that the file as a whole suppresses, which an excerpt cannot show.
    """

    outline: Outline
    options: Options
    report: Report
    slow: frozenset[tuple[str, int]]
    silenced: frozenset[str]


def patched(
    before: Snapshot, text: str, cache: CheckCache, view: IndexView | None
) -> Report | None:
    """The report of the edited text, or None if the edit calls for reading all of it.

    Findings that need the whole file stay as they were on the lines that did not change.
    """
    lines = text.split("\n")
    region = edited_region(before.outline, lines)
    if region is None:
        return None
    excerpt, end, edited = region
    start, growth = excerpt.lines_above, len(lines) - len(before.outline.lines)
    block = lines[start : end + growth]
    fresh = _analyse_block(before, excerpt, block, cache, view)
    if fresh is None:
        return None
    used = set(_VARIABLE.findall(STRING_OR_COMMENT.sub("", "\n".join(edited))))
    kept = [it for it in before.report.findings if not _now_used(it, before.outline.lines, used)]
    inside = _block_findings(before, range(start, end), block, fresh.findings)
    findings = _spliced(kept, range(start, end), inside, growth)
    functions = _spliced(before.report.functions, range(start, end), fresh.functions, growth)
    if fresh.error:
        return replace(fresh, partial=True, findings=findings, functions=functions)
    return judged_report(fresh.path, functions, findings)


def _spliced(old: list[Placed], replaced: range, new: list[Placed], growth: int) -> list[Placed]:
    return [
        *(it for it in old if it.line <= replaced.start),
        *new,
        *(it.moved(growth) for it in old if it.line > replaced.stop),
    ]


def _block_findings(
    before: Snapshot, replaced: range, block: list[str], fresh: list[Finding]
) -> list[Finding]:
    """The fresh findings, and the earlier ones of the slow analyzers and of whole-file checks."""
    whole_file = {check.rule.id for check in dispatch().modules}
    earlier = [
        finding
        for finding in before.report.findings
        if finding.rule in whole_file or (finding.rule, finding.line) in before.slow
    ]
    old_block = before.outline.lines[replaced.start : replaced.stop]
    found = carried_over(old_block, earlier, block, replaced.start)
    found += [finding for finding in fresh if finding.rule not in whole_file]
    by_place = {(finding.line, finding.column, finding.rule): finding for finding in found}
    return [by_place[place] for place in sorted(by_place)]


def carried_over(
    before: list[str], findings: list[Finding], after: list[str], lines_above: int = 0
) -> list[Finding]:
    """The findings whose lines are unchanged, where those lines now stand."""
    return [
        finding.moved(block.b - block.a)
        for block in (Indel.opcodes(before, after).as_matching_blocks() if findings else ())
        for finding in findings
        if block.a < finding.line - lines_above <= block.a + block.size
        and finding.end_line - lines_above <= block.a + block.size
    ]


def _analyse_block(
    before: Snapshot, excerpt: Excerpt, block: list[str], cache: CheckCache, view: IndexView | None
) -> Report | None:
    """The block's own findings and functions, at their lines in the file."""
    code, path, options = (
        "\n".join(block),
        before.report.path,
        replace(before.options, ignore=before.options.ignore | before.silenced),
    )
    above, below = excerpt.surroundings([code])
    report = build_report(
        analyse(
            above + code + below, path, options, cache, view=view, slow=False, whole_file=False
        ),
        path,
        options,
    )
    first = above.count("\n") + 1
    own, shift = range(first, first + len(block)), excerpt.lines_above + 1 - first
    if report.error and (report.error_line not in own or not report.error.startswith("syntax")):
        return None
    findings = [
        (it if not it.fix or all(e.line in own for e in it.fix.edits) else replace(it, fix=None))
        for it in report.findings
        if it.line in own
    ]
    report = replace(
        report,
        findings=[finding.moved(shift) for finding in findings],
        functions=[it.moved(shift) for it in report.functions if it.line in own],
    )
    if report.error and report.error_line:
        line = report.error_line + shift
        error = report.error.replace(f"line {report.error_line}", f"line {line}")
        return replace(report, error=error, error_line=line)
    return report


def _now_used(finding: Finding, lines: list[str], used: set[str]) -> bool:
    """Whether this is an unused import of a name that the edit has begun to use."""
    if finding.rule != UNUSED_IMPORT.id:
        return False
    bound = NAME.search(lines[finding.line - 1], finding.column - 1)
    return bound is not None and bound[0] in used
