"""Applying the fixes that findings carry."""

import re
from collections import defaultdict
from collections.abc import Iterable

from burnish.quality.model.finding import Edit, Finding, Fix
from burnish.quality.syntax.source import BOM

_LINE_END = re.compile(r"\r\n|\r|\n")


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. New lines end as the source's first line does."""
    breaks = list(_LINE_END.finditer(source))
    starts = [int(source.startswith(BOM)), *(match.end() for match in breaks)]
    ends = [*(match.start() for match in breaks), len(source)]
    newline = breaks[0][0] if breaks else "\n"

    def offset(line: int, column: int) -> int:
        return (
            min(starts[line - 1] + column - 1, ends[line - 1]) if line <= len(starts) else ends[-1]
        )

    pieces: list[str] = []
    done = 0
    for edit in sorted(edits, key=_extent):
        pieces += [source[done : offset(edit.line, edit.column)], _LINE_END.sub(newline, edit.text)]
        done = offset(edit.end_line, edit.end_column)
    return "".join(pieces) + source[done:]


def safe_edits(findings: Iterable[Finding], unused: frozenset[str] | None = None) -> list[Edit]:
    """The edits of the fixes that are safe in a project which does not use the `unused` names."""
    return compatible_edits(it.fix for it in findings if it.fix and it.fix.is_safe_given(unused))


def compatible_edits(fixes: Iterable[Fix]) -> list[Edit]:
    """The edits of some fixes, without any fix that touches an earlier one."""
    chosen: list[Edit] = []
    by_line: defaultdict[int, list[Edit]] = defaultdict(list)
    for fix in fixes:
        # Two fixes may both need the same edit.
        new = [edit for edit in fix.edits if edit not in by_line[edit.line]]
        spans = [(edit, line) for edit in new for line in range(edit.line, edit.end_line + 1)]
        if not any(_touch(edit, other) for edit, line in spans for other in by_line[line]):
            chosen += new
            for edit, line in spans:
                by_line[line].append(edit)
    return chosen


def _extent(edit: Edit) -> tuple[tuple[int, int], tuple[int, int]]:
    return (edit.line, edit.column), (edit.end_line, edit.end_column)


def _touch(first: Edit, second: Edit) -> bool:
    (start, end), (other_start, other_end) = _extent(first), _extent(second)
    return start == other_start or (start < other_end and other_start < end)
