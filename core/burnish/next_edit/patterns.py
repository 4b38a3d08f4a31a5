"""What several examples of one change have in common, and the places in a text that have it too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from burnish.next_edit.replacement import Replacement
from burnish.next_edit.rewrites import TokenRewrite, Traits, Words, relative, traits_of
from burnish.next_edit.tokens import CLOSERS, OPENERS, TOKEN, Tokens, names_among

_MAX_GAP = 60
_CONSTANTS = {"None", "True", "False"}


@dataclass(frozen=True)
class RewritePattern:
    """A gap is None where the examples differ: any one expression fits there."""

    hunks: tuple[tuple[Words, Words], ...]
    gaps: tuple[Words | None, ...]
    traits: Traits

    @classmethod
    def of(cls, examples: Sequence[TokenRewrite]) -> Self:
        """The examples have the same hunks."""
        gaps = zip(*(it.gaps for it in examples), strict=True)
        return cls(
            examples[0].hunks,
            tuple(each[0] if len(set(each)) == 1 else None for each in gaps),
            frozenset.intersection(*(it.traits for it in examples)),
        )

    @cached_property
    def removed(self) -> list[str]:
        return names_among(word for old, _ in self.hunks for word in old)

    @cached_property
    def added(self) -> list[str]:
        return names_among(word for _, new in self.hunks for word in new)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The names that every match has in it or beside it."""
        parts = [*filter(None, self.gaps), *(words for _, words in self.traits)]
        found = {it for part in (*parts, *(old for old, _ in self.hunks)) for it in part}
        return tuple(sorted({*names_among(found), *found & _CONSTANTS}))

    def shared(self, kind: str) -> Words:
        """The most tokens that the examples share `before`, `after`, `inside` and so on."""
        return max((words for its, words in self.traits if its == kind), key=len, default=())

    def places(self, text: str) -> list[Replacement]:
        tokens = Tokens(text)
        found = (self._at(tokens, start) for start in self._starts(tokens))
        return [it for it in found if it and not self._is_made(it, text)]

    def _starts(self, tokens: Tokens) -> Iterator[int]:
        """A cheap first sieve."""
        first, before, edge = self.hunks[0][0][:1], self.shared("before")[:1], self.shared("edge")
        if first and first[0][0] != "\n":
            found = [n for n, word in enumerate(tokens.words) if word == first[0]]
        else:  # An insertion has no token of its own, so it is looked for around a name.
            name = max(self.words, key=len)
            named = (n for n, word in enumerate(tokens.words) if word == name)
            found = sorted({at for n in named for at in range(max(n - 8, 0), n + _MAX_GAP)})
        for number in found:
            fits = number < len(tokens.words) and edge in ((), tokens.edge(number))
            if fits and before in ((), (next(tokens.before(number), ""),)):
                yield number

    def _at(self, tokens: Tokens, start: int) -> Replacement | None:
        margin, after = tokens.indentation(start), self.shared("after")[:1]
        for end, written in self._matches(tokens, margin, start, 0):
            may_fit = after in ((), (next(tokens.onwards(end), ""),))
            if may_fit and self.traits <= traits_of(tokens, start, end):
                text = "".join(written).replace("\n", f"\n{margin}")
                return Replacement(tokens.starts[start], tokens.starts[end], text)
        return None

    def _matches(
        self, tokens: Tokens, margin: str, at: int, hunk: int
    ) -> Iterator[tuple[int, Words]]:
        """Where the hunks from this one on may end, each with the tokens in their place."""
        old, new = self.hunks[hunk]
        if relative(tokens.words[at : at + len(old)], margin) != old:
            return
        at += len(old)
        if hunk == len(self.gaps):
            yield at, new
            return
        for gap in _fitting(self.gaps[hunk], relative(tokens.words[at : at + _MAX_GAP], margin)):
            rest = self._matches(tokens, margin, at + len(gap), hunk + 1)
            yield from ((end, (*new, *gap, *written)) for end, written in rest)

    def _is_made(self, place: Replacement, text: str) -> bool:
        """Whether the new text is there already, as when a call would be wrapped again."""
        reach = place.growth
        if reach > 0 and place.text in text[max(place.start - reach, 0) : place.end + reach]:
            return True
        start = text.rfind("\n", 0, place.start) + 1
        lines = text[start : place.end] + text[place.end :].partition("\n")[0]
        return not self.removed and not set(self.added[:1]).isdisjoint(TOKEN.findall(lines))


def _fitting(gap: Words | None, words: Words) -> Iterator[Words]:
    if gap is not None:
        yield from [gap] if words[: len(gap)] == gap else []
        return
    depth = 0
    for count, word in enumerate(words, 1):
        depth += (word in OPENERS) - (word in CLOSERS)
        if depth < 0 or (depth == 0 and (word[0] == "\n" or word == "for")):
            return
        if depth == 0:
            yield words[:count]
