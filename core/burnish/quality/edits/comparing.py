"""Which findings an edit adds, and which it eases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from burnish.quality.model.finding import WEIGHTS, Finding

_NUMBER = re.compile(r"\d+")
# Of two rules of a family a function shows only the graver, and a twin is named by its function.
_FAMILIES = {
    "complex-function": "size",
    "long-function": "size",
    "deep-nesting": "depth",
    "nested-conditions": "depth",
    "duplicate-code": "twin",
}
Pair = tuple[Finding | None, Finding | None]


def paired(
    before: Sequence[Finding], after: Sequence[Finding], lines: tuple[list[str], list[str]]
) -> Iterator[Pair]:
    """Each finding with its other self, or with None. `lines` are those of the two texts.

    One on a line that stayed is the same whatever it now says. One in code that was moved or
    rewritten is known by its rule and its words.
    """
    blocks = Indel.opcodes(*lines).as_matching_blocks()
    now_at = {it.a + n + 1: it.b + n + 1 for it in blocks for n in range(it.size)}
    in_place = {(it.rule, it.line, it.column): it for it in after}
    moved: defaultdict[object, list[Finding]] = defaultdict(list)
    for old in before:
        if new := in_place.pop((old.rule, now_at.get(old.line, 0), old.column), None):
            yield old, new
        else:
            moved[_words(old)].append(old)
    for new in in_place.values():
        same, text = moved[_words(new)], lines[1][new.line - 1].strip()
        same.sort(key=lambda it: lines[0][it.line - 1].strip() != text)
        yield same.pop(0) if same else None, new
    yield from ((old, None) for rest in moved.values() for old in rest)


def is_added(old: Finding | None, new: Finding) -> bool:
    """A function that was too long may grow by a line, but not into a graver finding."""
    return old is None or WEIGHTS[new.severity] > WEIGHTS[old.severity]


def _words(finding: Finding) -> tuple[str, str]:
    family = _FAMILIES.get(finding.rule)
    if family is None:
        return finding.rule, _NUMBER.sub("", finding.message)
    return family, finding.message.partition(" ")[0] if family == "size" else ""
