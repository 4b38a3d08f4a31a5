"""The user's server in the engine's place. The prompt, filters and guard are the engine's."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

from burnish.prompt.build import Prompt
from burnish.prompt.formats import FORMATS
from burnish.prompt.sample import MAX_BLOCK_TOKENS
from burnish.registry.endpoint_name import EndpointName
from burnish_server.endpoint.client import Chunk, EndpointClient
from burnish_server.endpoint.vocabulary import TextVocabulary
from burnish_server.inference.engine import MAX_LENGTH, Cancelled
from burnish_server.inference.options import ContextOptions
from burnish_server.inference.tuning import Tuning

DEFAULT_BUDGET = 1536

_TRIAL = "def add(first, second):\n    return"
# What a tokenizer may join to the text that is typed next.
_STUMP = re.compile(r"(?:[^\w\n]?[^\W_]+| ?[^\w\s]+|_| |\t)\Z")
_MAX_STUMP = 40


class Endpoint:
    """Its window never grows, and nothing is read ahead: the server has a cache of its own."""

    length = MAX_LENGTH
    tokens_read = 0

    def __init__(self, name: EndpointName, budget: int | None = None) -> None:
        self.name = name
        self.is_cancelled: Callable[[], bool] = lambda: False
        size = budget or DEFAULT_BUDGET
        self.tuning = Tuning(ContextOptions(threads=0), budget=size, max_budget=size)
        self._client = EndpointClient(name)
        try:
            trial = list(self._client.complete(_TRIAL, 2, None))
            self.vocabulary = TextVocabulary(self._client.model, self._markers())
        except BaseException:
            self.close()
            raise
        self.gives_probabilities = any(chunk.probability is not None for chunk in trial)

    def write(self, prompt: Prompt, seed: int | None) -> Generator[tuple[int, float], None, None]:
        """Tokens and their probabilities. As with the engine, they start with `prompt.typed`."""
        text = (self.vocabulary.spell(prompt.tokens) + prompt.typed).decode(errors="replace")
        owed = prompt.typed
        with closing(self._healed(text, seed)) as chunks:
            for chunk in chunks:
                piece, owed = owed + chunk.text.encode(errors="replace"), b""
                yield self.vocabulary.token_for(piece), chunk.probability or 1.0
        yield self.vocabulary.end, 1.0

    def continued(
        self, prompt: list[int], limit: int, seed: int | None
    ) -> Generator[str, None, None]:
        """The text that follows a prompt which ends with a whole line."""
        text = self.vocabulary.spell(prompt).decode(errors="replace")
        with closing(self._client.complete(text, limit, seed)) as chunks:
            yield from (chunk.text for chunk in self._while_wanted(chunks))

    def close(self) -> None:
        """Let go of the server."""
        self._client.close()

    def _healed(self, text: str, seed: int | None) -> Generator[Chunk, None, None]:
        """Have the model write the cut token again. If it writes another, ask with the cut."""
        stump = owed = found[0] if (found := _STUMP.search(text[-_MAX_STUMP:])) else ""
        with closing(self._client.complete(text.removesuffix(stump), MAX_BLOCK_TOKENS, seed)) as it:
            for chunk in self._while_wanted(it):
                if not owed.startswith(chunk.text[: len(owed)]):
                    break
                if rest := chunk.text[len(owed) :]:
                    yield Chunk(rest, chunk.probability)
                owed = owed[len(chunk.text) :]
        if owed:
            with closing(self._client.complete(text, MAX_BLOCK_TOKENS, seed)) as it:
                yield from self._while_wanted(it)

    def _while_wanted(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if self.is_cancelled():
                raise Cancelled
            yield chunk

    def _markers(self) -> tuple[str, ...]:
        """A model has a format's control tokens if the server counts each as one token."""
        for markers in (it.markers for it in FORMATS if it.named in self._client.model.lower()):
            count = self._client.count_tokens("".join(markers)) if markers else None
            # The server may add a token at the start. Spelled out, a marker takes three or more.
            if count and count <= len(markers) + 1:
                return markers
        return ()
