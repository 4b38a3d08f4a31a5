"""The lines that one edit wrote, followed through later changes to see what becomes of them."""

import re
from dataclasses import dataclass, replace
from typing import Self

from rapidfuzz.distance import Indel, Prefix

from burnish.feedback.record import Record
from burnish_lsp.outcomes.change import TextChange

_MAX_KEPT = 4000
_IMPORT = re.compile(r"\s*(import|from) ")
_LINE = re.compile(r".*\n|.+")


@dataclass(frozen=True)
class EditWatch:
    """It follows the edit's main run of lines: `old` became `new`, and now stands at `span`.

    The record's cursor lies `lead` characters into those lines, where old and new part ways.
    `exact` has the span in the texts that undo and redo bring back, by their hashes.
    """

    record: Record
    old: str
    new: str
    lead: int
    span: tuple[int, int]
    exact: dict[int, tuple[int, int]]

    @classmethod
    def of(cls, blank: Record, before: str, after: str) -> Self:
        """`blank` has the text around the document, if that is a notebook's cell."""
        was, now = _main_part(before, after)
        old, new = before[slice(*was)], after[slice(*now)]
        lead = _lead(old, new)
        suggestion = new[lead:].removesuffix("\n")
        record = replace(
            blank,
            prefix=blank.prefix + after[: now[0] + lead],
            suffix=after[now[0] + lead + len(suggestion) :] + blank.suffix,
            suggestion=suggestion,
            outcome="accepted",
            kept=suggestion,
        )
        return cls(record, old, new, lead, now, {hash(before): was, hash(after): now})

    @property
    def refusal(self) -> Record:
        return replace(self.record, outcome="rejected", kept="")

    def after(self, change: TextChange) -> Self | None:
        """None once the lines are lost, as to another branch. The last verdict then stands."""
        start, end = self.span
        span = self.exact.get(hash(change.after))
        if span is None and change.head >= end:
            return self
        if span is None and change.head + len(change.removed) < start:
            return replace(self, span=(start + change.growth, end + change.growth))
        is_within = change.is_within(start, end)
        span = span or ((start, end + change.growth) if is_within else _found(change, self.span))
        text = change.after[slice(*span)]
        if change.is_bulk and not is_within and text not in (self.old, self.new):
            return None
        return replace(self, span=span, record=self._verdict(text))

    def _verdict(self, text: str) -> Record:
        if text == self.new:
            return replace(self.record, outcome="accepted", kept=self.record.suggestion)
        if text == self.old:
            return replace(self.record, outcome="undone", kept="")
        fits = text.startswith(self.new[: self.lead])
        kept = text[self.lead :].removesuffix("\n")[:_MAX_KEPT] if fits else ""
        return replace(self.record, outcome="changed", kept=kept)


def _found(change: TextChange, span: tuple[int, int]) -> tuple[int, int]:
    start, end = change.lines_now(span[0], max(span[1] - 1, span[0]))
    return start, end + (end > start)


def _main_part(before: str, after: str) -> tuple[tuple[int, int], tuple[int, int]]:
    """The spans of the largest run of changed lines. An import that it needs is the lesser part."""
    old, new = _LINE.findall(before), _LINE.findall(after)
    runs, a, b = [], 0, 0
    for block in Indel.editops(old, new).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            lines = [it for it in old[a : block.a] + new[b : block.b] if it.strip()]
            rank = (not all(map(_IMPORT.match, lines)), block.b > b, sum(map(len, lines)))
            runs.append((rank, _span(old, a, block.a), _span(new, b, block.b)))
        a, b = block.a + block.size, block.b + block.size
    return max(runs)[1:]


def _span(lines: list[str], first: int, stop: int) -> tuple[int, int]:
    return sum(map(len, lines[:first])), sum(map(len, lines[:stop]))


def _lead(old: str, new: str) -> int:
    """What they share, back to the start of a word, and at least the new text's indentation."""
    shared = int(Prefix.similarity(old, new))
    while re.fullmatch(r"\w\w", new[shared - 1 : shared + 1]):
        shared -= 1
    return max(shared, len(new) - len(new.lstrip()))
