"""What is left to do between a text and a commit's version of it. Nothing here asks Burnish."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

_WORD = re.compile(r"\w+|\S")
_SIGNATURE = re.compile(r"\s*(async def|def|class) ")
_ALIKE_PERCENT = 60


@dataclass(frozen=True)
class Step:
    """`new` goes in place of `old`, at an offset. One line is typed, and more are pasted."""

    start: int
    old: str
    new: str

    @property
    def is_typed(self):
        return self.old.count("\n") <= 1 and self.new.count("\n") <= 1

    @property
    def is_signature(self):
        return self.is_typed and all(map(_SIGNATURE.match, (self.old, self.new)))

    def spans(self):
        """The runs of tokens that differ within a line, each as its offsets and its new text."""
        old, new = (re.findall(r"\w+|\s+|.", it) for it in (self.old, self.new))
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if tag != "equal":
                yield len("".join(old[:a])), len("".join(old[:b])), "".join(new[c:d])

    def changes(self):
        """Each change to a line that stays, as the old and the new words."""
        if not (self.is_typed and self.old and self.new):
            return Counter()
        pairs = ((self.old[a:b].strip(), text.strip()) for a, b, text in self.spans())
        return Counter(pair for pair in pairs if re.search(r"\w", "".join(pair)))


def steps(text, wanted):
    """From the top down."""
    old, new = text.splitlines(keepends=True), wanted.splitlines(keepends=True)
    a = b = 0
    for block in Indel.editops(old, new).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            yield from _paired(len("".join(old[:a])), old[a : block.a], new[b : block.b])
        a, b = block.a + block.size, block.b + block.size


def _paired(start, old, new):
    """Lines that are alike were edited. Those between them were added or removed."""
    ratios = (
        (fuzz.ratio(x.strip(), y.strip()), -abs(a - b), a, b)
        for a, x in enumerate(old)
        for b, y in enumerate(new)
    )
    ratio, _, a, b = max(ratios, default=(0, 0, 0, 0))
    if ratio < _ALIKE_PERCENT:
        yield from [Step(start, "".join(old), "".join(new))] if old or new else []
        return
    yield from _paired(start, old[:a], new[:b])
    start += len("".join(old[:a]))
    yield from [Step(start, old[a], new[b])] if old[a] != new[b] else []
    yield from _paired(start + len(old[a]), old[a + 1 :], new[b + 1 :])


def is_on_the_way(text, result, wanted):
    """Whether the commit adds each token that an edit adds, and removes each that it removes."""
    before, after, goal = (_WORD.findall(it) for it in (text, result, wanted))
    size = Indel.distance(before, after)
    return size > 0 and Indel.distance(before, goal) - Indel.distance(after, goal) == size
