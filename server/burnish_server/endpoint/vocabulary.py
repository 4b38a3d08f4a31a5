"""A stand-in for the tokenizer of a model that is reached only by text."""

from collections.abc import Iterable, Sequence

from burnish.prompt.vocabulary import Vocabulary

# Python takes 3 to 4 bytes a token in the tokenizers of code models.
_BYTES_A_TOKEN = 3


class TextVocabulary(Vocabulary):
    """A token's number spells its bytes, so any text is one. Control tokens count down from -1."""

    def __init__(self, name: str, markers: Sequence[str]) -> None:
        special = {marker: -number for number, marker in enumerate(markers, 1)}
        super().__init__((), special, opening=(), end=self.token_for(b""), name=name)
        self._markers = {token: marker.encode() for marker, token in special.items()}

    @staticmethod
    def token_for(piece: bytes) -> int:
        """The inverse of `piece`."""
        return int.from_bytes(b"\1" + piece)

    def piece(self, token: int) -> bytes:
        return token.to_bytes((token.bit_length() + 7) // 8)[1:] if token > 0 else b""

    def encode(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        starts = range(0, len(data), _BYTES_A_TOKEN)
        return [self.token_for(data[start : start + _BYTES_A_TOKEN]) for start in starts]

    def spell(self, tokens: Iterable[int]) -> bytes:
        """The prompt as the server takes it, with control tokens by name."""
        return b"".join(self._markers.get(token) or self.piece(token) for token in tokens)
