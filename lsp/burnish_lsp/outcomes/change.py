"""One change to a document, known only by the text before it and after it."""

import re
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel, Postfix, Prefix

# Editors send several keys, or a completed name, as one change. These stay short and on one line.
_MAX_TYPED = 60
# One key: a character, a bracket or quote with the closer that the editor adds, or Enter or Tab.
_ONE_KEY = re.compile(r""".?|\(\)|\[\]|\{\}|"+|'+|\s+""")


@dataclass(frozen=True)
class TextChange:
    """`head` and `tail` may overlap: a `)` typed beside a `)` could be either of them."""

    before: str
    after: str

    @cached_property
    def head(self) -> int:
        """How many characters at the start are the same."""
        return int(Prefix.similarity(self.before, self.after))

    @cached_property
    def tail(self) -> int:
        """How many characters at the end are the same."""
        return int(Postfix.similarity(self.before, self.after))

    @property
    def growth(self) -> int:
        """How much longer the text has become."""
        return len(self.after) - len(self.before)

    @cached_property
    def inserted(self) -> str:
        """The shortest new text that explains the change."""
        return self.after[self.head : max(len(self.after) - self.tail, self.head + self.growth)]

    @cached_property
    def removed(self) -> str:
        """The text that `inserted` took the place of."""
        return self.before[self.head : self.head + len(self.inserted) - self.growth]

    @cached_property
    def is_bulk(self) -> bool:
        """Whether this is more than typing: a paste, a formatter, a reload, another branch."""
        return _is_much(self.inserted) or _spans_lines(self.removed)

    def is_within(self, start: int, end: int) -> bool:
        """Whether everything outside `before[start:end]` is as it was."""
        return self.head >= start and self.spares_from(end) and end + self.growth >= start

    def spares_from(self, offset: int) -> bool:
        """Whether `before[offset:]` still ends the text."""
        return self.tail >= len(self.before) - offset

    def lines_now(self, start: int, end: int) -> tuple[int, int]:
        """The span of `after` that took the place of the lines that hold `before[start:end]`."""
        first = self.before.count("\n", 0, start)
        last = first + self.before.count("\n", start, end)
        lines, blocks = self._line_diff
        above, below = 0, len(lines)
        for old, new, size in blocks:
            if old < first:
                above = new + min(size, first - old)
            if old == first:
                above = new
            if old + size > last:
                below = new + last - old + 1 if old <= last else new
                break
        begin = sum(map(len, lines[:above])) + above
        return begin, begin + len("\n".join(lines[above:below]))

    @cached_property
    def _line_diff(self) -> tuple[list[str], list[tuple[int, int, int]]]:
        lines = self.after.split("\n")
        edits = Indel.editops(self.before.split("\n"), lines)
        return lines, [(b.a, b.b, b.size) for b in edits.as_matching_blocks() if b.size]


def is_one_key(text: str) -> bool:
    """Whether a single key can put this text in, with the editor's help."""
    return _ONE_KEY.fullmatch(text) is not None


def _is_much(text: str) -> bool:
    return _spans_lines(text) or len(text.strip()) > _MAX_TYPED


def _spans_lines(text: str) -> bool:
    return "\n" in text.strip()
