"""The tokenizer of a GGUF model."""

from pathlib import Path
from typing import Self

from burnish.errors import BurnishError
from burnish.prompt.formats import MARKERS
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.model import LoadedModel

_NAMING_KEYS = ("general.name", "tokenizer.ggml.pre")


class LlamaVocabulary(Vocabulary):
    """Usable for as long as its model is open."""

    def __init__(self, model: LoadedModel) -> None:
        if not model.token_count:
            raise BurnishError(
                f"{model.path} has no vocabulary. Name a language model's GGUF file."
            )
        self._model = model
        tokenizer = model.run(lambda llama: llama.tokenizer())
        # Some files do not flag their markers as control tokens.
        markers = {marker.encode(): marker for marker in MARKERS}
        found = {markers[it]: token for token, it in enumerate(tokenizer.pieces) if it in markers}
        pieces = [b"" if piece in markers else piece for piece in tokenizer.pieces]
        name = " ".join([model.path.name, *map(model.metadata, _NAMING_KEYS)])
        super().__init__(pieces, found | tokenizer.special, tokenizer.opening, tokenizer.end, name)
        self._adds_space = self.decode(self._tokenize("a")) == b" a"

    @classmethod
    def load(cls, gguf: Path) -> Self:
        """Load the tokenizer alone, without the weights."""
        return cls(LoadedModel(gguf, vocabulary_only=True))

    def encode(self, text: str) -> list[int]:
        if not self._adds_space:
            return self._tokenize(text)
        # SentencePiece puts a space before any text. A line break keeps it from the first word.
        return self._tokenize("\n" + text)[len(self._tokenize("\n")) :]

    def _tokenize(self, text: str) -> list[int]:
        return self._model.run(lambda llama: llama.tokenize(text.encode(errors="replace")))
