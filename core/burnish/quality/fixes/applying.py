"""Applying edits to a text."""

import re
from collections import defaultdict
from collections.abc import Iterable

from burnish.quality.model.finding import Edit, Fix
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


class EditSet:
    """The edits of fixes that can all be made at once."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self._by_line: defaultdict[int, list[Edit]] = defaultdict(list)

    def fits(self, fix: Fix) -> bool:
        """Whether a fix touches none so far."""
        near = ((it, other) for it, line in self._spans(fix) for other in self._by_line[line])
        return not any(_touch(*pair) for pair in near)

    def add(self, fix: Fix) -> bool:
        """Take a fix if it fits."""
        if not self.fits(fix):
            return False
        spans = self._spans(fix)
        self.edits += dict.fromkeys(edit for edit, _ in spans)
        for edit, line in spans:
            self._by_line[line].append(edit)
        return True

    def _spans(self, fix: Fix) -> list[tuple[Edit, int]]:
        # Two fixes may both need the same edit.
        new = (edit for edit in fix.edits if edit not in self._by_line[edit.line])
        return [(edit, line) for edit in new for line in range(edit.line, edit.end_line + 1)]


def compatible_edits(fixes: Iterable[Fix]) -> list[Edit]:
    """The edits of some fixes, without any fix that touches an earlier one."""
    chosen = EditSet()
    for fix in fixes:
        chosen.add(fix)
    return chosen.edits


def _extent(edit: Edit) -> tuple[tuple[int, int], tuple[int, int]]:
    return (edit.line, edit.column), (edit.end_line, edit.end_column)


def _touch(first: Edit, second: Edit) -> bool:
    (start, end), (other_start, other_end) = _extent(first), _extent(second)
    return start == other_start or (start < other_end and other_start < end)
