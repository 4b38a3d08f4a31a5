"""An edit as the tokens that it changed, with the traits of the place where it was made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from rapidfuzz.distance import Indel

from burnish.next_edit.tokens import CLOSERS, OPENERS, TOKEN, Tokens

Words = tuple[str, ...]
Traits = frozenset[tuple[str, Words]]

_MAX_HUNKS = 4
_MAX_REACH = 400
_LAYOUT = re.compile(r"""[\s,()"'\\]""")


@dataclass(frozen=True)
class TokenRewrite:
    """`hunks` are old and new tokens, and `gaps` the tokens between them, which stayed.

    The indentation of the first line is taken off each line break.
    """

    hunks: tuple[tuple[Words, Words], ...]
    gaps: tuple[Words, ...]
    traits: Traits
    start: int

    @property
    def is_layout(self) -> bool:
        """Whether a formatter might have made it."""
        sides = ("".join(chain(*side)) for side in zip(*self.hunks, strict=True))
        return len({_LAYOUT.sub("", it) for it in sides}) == 1


def rewrites_of(before: str, after: str) -> list[TokenRewrite]:
    """One, or several if the same tokens were changed in the same way more than once."""
    tokens, new = Tokens(before), TOKEN.findall(after)
    spans = _joined(tokens.words, list(_changed_spans(tokens.words, new)))
    if not spans or len(spans) > _MAX_HUNKS:
        return []
    margin = tokens.indentation(spans[0][0])
    hunks = [
        (relative(tokens.words[a:b], margin), relative(new[c:d], margin)) for a, b, c, d in spans
    ]
    if len(set(hunks)) == 1:
        return [
            TokenRewrite((hunks[0],), (), traits_of(tokens, a, b), tokens.starts[a])
            for a, b, _, _ in spans
        ]
    gaps = (tokens.words[one[1] : two[0]] for one, two in pairwise(spans))
    traits = traits_of(tokens, spans[0][0], spans[-1][1])
    relative_gaps = tuple(relative(gap, margin) for gap in gaps)
    return [TokenRewrite(tuple(hunks), relative_gaps, traits, tokens.starts[spans[0][0]])]


def _changed_spans(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    at_old = at_new = 0
    for block in Indel.editops(old, new).as_matching_blocks():
        if (block.a, block.b) != (at_old, at_new):
            yield at_old, block.a, at_new, block.b
        at_old, at_new = block.a + block.size, block.b + block.size


def _joined(
    words: list[str], spans: list[tuple[int, int, int, int]]
) -> list[tuple[int, int, int, int]]:
    """Two spans with only blanks and marks between them are one."""
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if any(word[0].isalnum() or word[0] == "_" for word in words[last[1] : span[0]]):
            joined.append(span)
        else:
            joined[-1] = (last[0], span[1], last[2], span[3])
    return joined


def relative(words: list[str], margin: str) -> Words:
    return tuple(f"\n{it[1:].removeprefix(margin)}" if it[0] == "\n" else it for it in words)


def traits_of(tokens: Tokens, start: int, end: int) -> Traits:
    """What stands around some tokens."""
    before, after = _on_line(tokens.before(start), 4), _on_line(tokens.onwards(end), 3)
    found: list[tuple[str, Words]] = [("prose", (tokens.prose_at(start),))]
    found += [("before", tuple(before[: n + 1])) for n in range(len(before))]
    found += [("after", tuple(after[: n + 1])) for n in range(len(after))]
    found += (
        [("edge", tokens.edge(start))] if start == end or tokens.words[start][0] == "\n" else []
    )
    found += _enclosing(tokens, start)
    line = tokens.text.rfind("\n", 0, tokens.starts[start]) + 1
    found += [
        ("line", (word,))
        for word in islice(tokens.onwards(tokens.at(line + len(tokens.indentation(start)))), 1)
    ]
    return frozenset(found)


def _on_line(words: Iterator[str], count: int) -> list[str]:
    found = list(islice(words, count))
    return found[: found.index("\n") + 1] if "\n" in found else found


def _enclosing(tokens: Tokens, number: int) -> Iterator[tuple[str, Words]]:
    """The bracket around a token, alone and with what is called or indexed."""
    depth, words = 0, tokens.before(number)
    for word in islice(words, _MAX_REACH):
        depth += (word in CLOSERS) - (word in OPENERS)
        if depth < 0:
            called = list(islice(words, 3))
            yield from (("inside", (word, *called[:n])) for n in (0, 1, 3))
            return
    yield "inside", ()
