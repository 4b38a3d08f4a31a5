"""Where a suggestion could stop, at each place of a line that the typist looks at.

A suggestion is the model's likeliest tokens, and is right only while it follows the line. So the
predictions along the line, which one pass gives, decide every suggestion that could be right. One
that leaves the line is broken off there.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from burnish.prompt.calibration import MIN_THRESHOLD
from burnish_server.suggest.unasked import MIN_CHARACTERS

_WORD = re.compile(rb"[\w\x80-\xff]")
_FIRST_LETTER = re.compile(rb" ?[A-Za-z_]")


@dataclass(frozen=True)
class Guess:
    """A likeliest token's bytes, and its log-probability."""

    piece: bytes
    score: float


@dataclass(frozen=True)
class Prediction:
    """What the model made of one token of the line, which has the bytes `piece`.

    `hinted` is its guess once the first letter is typed, if the token starts with one.
    """

    piece: bytes
    guess: Guess
    hinted: Guess | None


@dataclass(frozen=True)
class Stop:
    """A suggestion of the guesses before token `end`, which would spare so many `keys`.

    One that `ends_word` is only as sure as it is that no letter comes next.
    """

    end: int
    keys: int
    is_right: bool
    ends_word: bool = False


@dataclass(frozen=True)
class Look:
    """The typist looks before a token or, if `is_hinted`, after its first letter."""

    token: int
    is_hinted: bool
    stops: tuple[Stop, ...]


def first_letter(piece: bytes) -> bytes:
    """The start of a token that is typed when its first letter is, or nothing if it has none."""
    return found[0] if (found := _FIRST_LETTER.match(piece)) else b""


def starts_word(piece: bytes) -> bool:
    """Whether a token would go on with a word before it."""
    return bool(_WORD.match(piece))


def looks_along(line: Sequence[Prediction]) -> list[Look]:
    """In order, the places where something could be shown. A look is before each word or sign."""
    found = (
        Look(*place, tuple(it for it in _stops(line, *place) if it.keys >= MIN_CHARACTERS))
        for place in _places(line)
    )
    return [look for look in found if look.stops]


def _places(line: Sequence[Prediction]) -> Iterator[tuple[int, bool]]:
    for at, it in enumerate(line):
        is_within_word = at and _ends_in_word(line[at - 1].piece) and starts_word(it.piece)
        if not is_within_word and (it.piece.strip() or at == len(line) - 1):
            yield at, False
            if it.hinted:
                yield at, True


def _stops(line: Sequence[Prediction], start: int, is_hinted: bool) -> Iterator[Stop]:
    first = line[start].piece
    # The typist has typed the spaces before a word.
    keys = len(first.lstrip(b" \t") or first) - len(first) - is_hinted
    for at, guess, is_sure in _guesses(line, start, is_hinted):
        if at > start and _ends_in_word(line[at - 1].piece) and not starts_word(guess):
            yield Stop(at, keys, not starts_word(line[at].piece), ends_word=True)
        text, ends_line, _ = guess.partition(b"\n")
        if not (text and is_sure):
            return
        keys += len(text)
        is_right = line[at].piece.startswith(text) if ends_line else guess == line[at].piece
        if not is_right or _ends_in_sign(text):
            yield Stop(at + 1, keys, is_right)


def _guesses(
    line: Sequence[Prediction], start: int, is_hinted: bool
) -> Iterator[tuple[int, bytes, bool]]:
    """Each token's guess, and whether any setting would show it, until the suggestion is over."""
    score = 0.0
    for at, it in enumerate(line[start:], start):
        guess = it.hinted if it.hinted and is_hinted and at == start else it.guess
        score += guess.score
        yield at, guess.piece, score >= math.log(MIN_THRESHOLD)
        if guess.piece != it.piece or b"\n" in guess.piece:
            return


def _ends_in_sign(piece: bytes) -> bool:
    return bool(piece.strip()) and not _ends_in_word(piece)


def _ends_in_word(piece: bytes) -> bool:
    return starts_word(piece[-1:])
