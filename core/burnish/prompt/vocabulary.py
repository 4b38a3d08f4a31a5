"""What the prompt code needs to know of a model's tokens."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence


class Vocabulary(ABC):
    """`pieces[token]` is a token's bytes; a control token has none, and ends a sample.

    `special` names the control tokens. `opening` is what the model expects before any text, and
    `end` the token with which it says that it has finished. `name` has the model's names.
    """

    def __init__(
        self,
        pieces: Sequence[bytes],
        special: Mapping[str, int],
        opening: Sequence[int],
        end: int,
        name: str = "",
    ) -> None:
        self.pieces = pieces
        self.special = special
        self.opening = tuple(opening)
        self.end = end
        self.name = name.lower()
        self._sorted = sorted(range(len(pieces)), key=pieces.__getitem__)

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """Tokenise plain text. The name of a control token in it stays text."""

    def piece(self, token: int) -> bytes:
        """A token's bytes. A model may have more rows than its vocabulary has tokens."""
        return self.pieces[token] if token < len(self.pieces) else b""

    def decode(self, tokens: Iterable[int]) -> bytes:
        """The bytes of tokens, which may end inside a character."""
        return b"".join(map(self.piece, tokens))

    def starting_with(self, start: bytes) -> list[int]:
        """Every token whose bytes begin with `start`."""
        key = self.pieces.__getitem__
        first = bisect_left(self._sorted, start, key=key)
        return self._sorted[first : bisect_left(self._sorted, start + b"\xff\xff", first, key=key)]
