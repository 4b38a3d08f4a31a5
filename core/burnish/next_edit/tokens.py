"""Text as words and marks, so that unfinished code, strings and comments can be compared too."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from keyword import iskeyword

from burnish.quality.syntax.source import STRING_OR_COMMENT

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
TOKEN = re.compile(r"\w+|\n[ \t]*|[ \t]+|[-+*/=!<>:]=|->|\*\*|.")


class Tokens:
    """`words` joined give the text: blanks are tokens too."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[str] = TOKEN.findall(text)
        self.starts = [0, *accumulate(map(len, self.words))]

    def at(self, offset: int) -> int:
        """The number of the token that holds an offset."""
        return bisect_right(self.starts, offset) - 1

    def prose_at(self, number: int) -> str:
        """How the string or comment around the start of a token opens: `"` or `#`. "" in code."""
        offset = self.starts[number]
        found = bisect_right(self._prose, (offset, 0)) - 1
        if found < 0:
            return ""
        start, end = self._prose[found]
        if self.text[start] == "#":
            return "#" if offset <= end else ""
        return '"' if offset < end else ""

    def before(self, number: int) -> Iterator[str]:
        """The tokens before one, nearest first, without spaces."""
        return _visible(self.words[it] for it in range(number - 1, -1, -1))

    def onwards(self, number: int) -> Iterator[str]:
        """A token and those after it, without spaces."""
        return _visible(self.words[it] for it in range(number, len(self.words)))

    def edge(self, number: int) -> tuple[str, ...]:
        """The characters on both sides of a token's start: " " for a blank, "." for any other."""
        offset = self.starts[number]
        return tuple(
            " " if self.text[at : at + 1].isspace() else "." for at in (offset - 1, offset)
        )

    def indentation(self, number: int) -> str:
        """That of the line on which a token starts."""
        offset = self.starts[number]
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset + 200]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @cached_property
    def _prose(self) -> list[tuple[int, int]]:
        return [found.span() for found in STRING_OR_COMMENT.finditer(self.text)]


def names_among(words: Iterable[str]) -> list[str]:
    return [it for it in words if it.isidentifier() and not iskeyword(it)]


def _visible(words: Iterator[str]) -> Iterator[str]:
    return ("\n" if word[0] == "\n" else word for word in words if word[0] not in " \t")
