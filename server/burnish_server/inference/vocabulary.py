"""The tokenizer of a GGUF model."""

from pathlib import Path
from typing import Self

from burnish.errors import BurnishError
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.model import LoadedModel


class LlamaVocabulary(Vocabulary):
    """Usable for as long as its model is open."""

    def __init__(self, model: LoadedModel) -> None:
        if not model.token_count:
            raise BurnishError(
                f"{model.path} has no vocabulary. Name a language model's GGUF file."
            )
        self._model = model
        tokenizer = model.run(lambda llama: llama.tokenizer())
        super().__init__(tokenizer.pieces, tokenizer.special, tokenizer.opening, tokenizer.end)

    @classmethod
    def load(cls, gguf: Path) -> Self:
        """Load the tokenizer alone, without the weights."""
        return cls(LoadedModel(gguf, vocabulary_only=True))

    def encode(self, text: str) -> list[int]:
        return self._model.run(lambda llama: llama.tokenize(text.encode(errors="replace")))
