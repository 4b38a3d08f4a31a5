"""The same change was made twice: the next place has all that those places had in common."""

import keyword
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from burnish.next_edit.intent import Intent, TypedEdit
from burnish.next_edit.replacement import Replacement
from burnish.next_edit.rewrites import Traits, Words, relative, traits_of
from burnish.next_edit.tokens import CLOSERS, OPENERS, Tokens

_MAX_GAP = 60


@dataclass(frozen=True)
class RewritePattern:
    """A gap is None where the examples differ: any tokens with balanced brackets fit there."""

    hunks: tuple[tuple[Words, Words], ...]
    gaps: tuple[Words | None, ...]
    traits: Traits

    @property
    def words(self) -> tuple[str, ...]:
        """The names that every match has in it or beside it."""
        beside = [it for kind, it in self.traits if kind != "edge" and isinstance(it, tuple)]
        parts = [*(old for old, _ in self.hunks), *filter(None, self.gaps), *beside]
        found = {word for part in parts for word in part}
        return tuple(sorted(it for it in found if it.isidentifier() and not keyword.iskeyword(it)))

    def places(self, text: str) -> list[Replacement]:
        tokens = Tokens(text)
        found = (self._at(tokens, start) for start in self._starts(tokens))
        return [it for it in found if it and not _is_made(it, text)]

    def _starts(self, tokens: Tokens) -> Iterator[int]:
        first = self.hunks[0][0][:1]
        if first and first[0][0] != "\n":
            return (n for n, word in enumerate(tokens.words) if word == first[0])
        # An insertion has no token of its own, so only the lines around a name are searched.
        name = max(self.words, key=len)
        named = (n for n, word in enumerate(tokens.words) if word == name)
        near = {at for n in named for at in range(max(n - 8, 0), n + _MAX_GAP)}
        return (n for n in sorted(near) if n < len(tokens.words) and self._may_start(tokens, n))

    def _may_start(self, tokens: Tokens, number: int) -> bool:
        edge = dict(self.traits).get("edge")
        return edge is None or edge == tokens.edge(number)

    def _at(self, tokens: Tokens, start: int) -> Replacement | None:
        margin = tokens.indentation(start)
        for end, written in self._matches(tokens, margin, start, 0):
            if self.traits <= traits_of(tokens, start, end):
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


def _fitting(gap: Words | None, words: Words) -> Iterator[Words]:
    if gap is not None:
        yield from [gap] if words[: len(gap)] == gap else []
        return
    depth = 0
    for count, word in enumerate(words, 1):
        depth += (word in OPENERS) - (word in CLOSERS)
        if depth < 0 or (depth == 0 and word[0] == "\n"):
            return
        if depth == 0:
            yield words[:count]


def _is_made(place: Replacement, text: str) -> bool:
    """Whether the new text is there already, as where the old is a part of it."""
    old = text[place.start : place.end]
    reach = len(place.text) - len(old)
    return reach > 0 and place.text in text[max(place.start - reach, 0) : place.end + reach]


def repeating(earlier: Iterable[TypedEdit], edit: TypedEdit) -> Intent | None:
    """The change that `edit` makes, if one of the earlier edits made it too."""
    if not edit.rewrites:
        return None
    last = edit.rewrites[-1]
    examples = ((its, it) for its in (*earlier, edit) for it in its.rewrites)
    alike = [(its, it) for its, it in examples if it.hunks == last.hunks]
    if len(alike) < 2 or last.is_layout or not any(its.has_keys for its, _ in alike):
        return None
    gaps = zip(*(it.gaps for _, it in alike), strict=True)
    pattern = RewritePattern(
        last.hunks,
        tuple(each[0] if len(set(each)) == 1 else None for each in gaps),
        last.traits.intersection(*(it.traits for _, it in alike)),
    )
    if not pattern.words:
        return None

    def elsewhere(_path: str, text: str) -> list[Replacement]:
        return pattern.places(text)

    words = pattern.words
    return Intent("repeat", pattern.places(edit.after), words, elsewhere, pattern)
