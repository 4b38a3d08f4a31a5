"""A span of a text, and what takes its place."""

from dataclasses import dataclass, replace
from typing import Self

from rapidfuzz.distance import Postfix, Prefix


@dataclass(frozen=True, order=True)
class Replacement:
    """`placeholder` is the span of `text` that is a guess, for the user to type over."""

    start: int
    end: int
    text: str
    placeholder: tuple[int, int] | None = None

    @classmethod
    def between(cls, before: str, after: str) -> Self:
        """The shortest one that turns one text into the other."""
        head = int(Prefix.similarity(before, after))
        tail = int(Postfix.similarity(before[head:], after[head:]))
        return cls(head, len(before) - tail, after[head : len(after) - tail])

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]

    def after(self, other: "Replacement") -> Self | None:
        """This one, once the other has been made. None if they touch."""
        if self.end < other.start:
            return self
        if self.start > other.end:
            return replace(self, start=self.start + other.growth, end=self.end + other.growth)
        return None
