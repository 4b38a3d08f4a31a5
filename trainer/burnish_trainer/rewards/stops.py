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
    places = [
        (at, is_hinted)
        for at, it in enumerate(line)
        if not (at and _ends_in_word(line[at - 1].piece) and starts_word(it.piece))
        and (it.piece.strip() or at == len(line) - 1)
        for is_hinted in (False, True)[: 1 + bool(it.hinted)]
    ]
    found = (
        Look(*place, tuple(it for it in _stops(line, *place) if it.keys >= MIN_CHARACTERS))
        for place in places
    )
    return [look for look in found if look.stops]


def _stops(line: Sequence[Prediction], start: int, is_hinted: bool) -> Iterator[Stop]:
    first = line[start]
    guesses = [(is_hinted and first.hinted) or first.guess, *(it.guess for it in line[start + 1 :])]
    # The typist has typed the spaces before a word.
    keys = len(first.piece.lstrip(b" \t") or first.piece) - len(first.piece) - is_hinted
    score = 0.0
    for at, guess in enumerate(guesses, start):
        if at > start and _ends_in_word(line[at - 1].piece) and not starts_word(guess.piece):
            yield Stop(at, keys, not starts_word(line[at].piece), ends_word=True)
        text, *more = guess.piece.split(b"\n")
        keys, score = keys + len(text), score + guess.score
        is_right = line[at].piece.startswith(text) if more else guess.piece == line[at].piece
        if not text or score < math.log(MIN_THRESHOLD):
            return
        if not is_right or (text.strip() and not _ends_in_word(text)):
            yield Stop(at + 1, keys, is_right)
        if more or not is_right:
            return


def _ends_in_word(piece: bytes) -> bool:
    return starts_word(piece[-1:])
