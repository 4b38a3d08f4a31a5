"""One weakness is one finding, whichever analyzers saw it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from burnish.quality.model.finding import Finding
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.syntax.parsing import Function


def merge(by_analyzer: Iterable[list[Finding]]) -> list[Finding]:
    """The findings in order of position, with the most trusted analyzer's given first.

    Where two analyzers report one rule at one place, the first keeps its word. Of two rules that
    overlap, the graver stays. Within one analyzer and rule, only equal ranges are the same.
    """
    kept: list[tuple[int, Finding]] = []
    # For each family and line: for each analyzer and rule, where in `kept` each range is.
    on_line: defaultdict[object, dict[object, dict[object, int]]] = defaultdict(dict)
    for analyzer, findings in enumerate(by_analyzer):
        for finding in findings:
            groups = on_line[all_rules()[finding.rule].overlaps or finding.rule, finding.line]
            own = groups.setdefault((analyzer, finding.rule), {})
            span = (finding.column, finding.end_line, finding.end_column)
            others = (at for group in groups.values() if group is not own for at in group.values())
            neighbours = sorted([*others, own[span]] if span in own else others)
            twin = next((at for at in neighbours if _same(kept[at], analyzer, finding)), None)
            if twin is None:
                own[span] = len(kept)
                kept.append((analyzer, finding))
            else:
                kept[twin] = (kept[twin][0], _better(kept[twin][1], finding))
    return sorted((finding for _, finding in kept), key=lambda f: (f.line, f.column, f.rule))


def once_per_function(findings: list[Finding], functions: Sequence[Function]) -> list[Finding]:
    """Without the repeats of the rules that are not `counted` at each place."""
    starts = sorted(line for it in functions for line in (it.first_line, it.last_line + 1))
    distinct: dict[object, Finding] = {}
    for index, finding in enumerate(findings):
        counted = all_rules()[finding.rule].counted
        same = {"each place": index, "each message": finding.message, "once": finding.rule}[counted]
        distinct.setdefault((same, bisect_right(starts, finding.line)), finding)
    return list(distinct.values())


def _same(earlier: tuple[int, Finding], analyzer: int, finding: Finding) -> bool:
    other_analyzer, other = earlier
    start, end = (finding.line, finding.column), (finding.end_line, finding.end_column)
    other_start, other_end = (other.line, other.column), (other.end_line, other.end_column)
    if (start, end) == (other_start, other_end):
        return True
    if other_analyzer == analyzer and other.rule == finding.rule:
        return False
    return start < other_end and other_start < end


def _better(first: Finding, second: Finding) -> Finding:
    if first.rule == second.rule:
        return first if first.fix or not second.fix else replace(first, fix=second.fix)
    return second if second.weight > first.weight else first
