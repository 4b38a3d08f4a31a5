"""The next token's probabilities after any sequence, computing as little as it can."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from burnish_server.inference.model import LoadedModel
from burnish_server.inference.options import Scores
from burnish_server.inference.slots import plan_slot, shared_length
from burnish_server.inference.tuning import Tuning, untuned
from burnish_server.inference.vocabulary import LlamaVocabulary

if TYPE_CHECKING:
    from burnish_server.inference.native import Llama

SLOTS = 4
MAX_LENGTH = 4096
_MEMO_BYTES = 32 * 2**20
_MAX_MEMOS = 256
_MAX_OUTPUTS = 8
_GENTLE_BATCH = 16


class Cancelled(Exception):
    """Nobody waits for this work any more."""


class Engine:
    """One model, for one thread.

    It keeps the KV caches of a few sequences, and its latest predictions. Typing inside a word, or
    along what the model expected, asks for those again, and so costs no computation.
    """

    def __init__(self, gguf: Path, tune: Callable[[LoadedModel], Tuning] = untuned) -> None:
        self._held: dict[int, list[int]] = {slot: [] for slot in range(SLOTS)}
        self._adapter: Path | None = None
        with ExitStack() as owned:
            self.model = model = owned.enter_context(LoadedModel(gguf))
            self.vocabulary = LlamaVocabulary(model)
            self.tuning = tune(model)
            self.length = min(MAX_LENGTH, model.trained_length)
            model.run(self._open)
            model.restore = self._open
            self._owned = owned.pop_all()
        self.is_cancelled: Callable[[], bool] = lambda: False
        self.tokens_read = 0
        self._memo: OrderedDict[tuple[int, ...], Scores] = OrderedDict()
        self._memo_size = min(_MAX_MEMOS, _MEMO_BYTES // (4 * model.token_count))

    def predict(self, tokens: Sequence[int], guess: Callable[[], Sequence[int]] = tuple) -> Scores:
        """The log-probability of each token after `tokens`.

        If the model has to run, it reads the tokens that `guess` gives in the same batch. Where
        they turn out right, the following predictions are ready.
        """
        key = tuple(tokens)
        if key not in self._memo:
            draft = tuple(guess())[: min(_MAX_OUTPUTS - 1, self.length - len(key))]
            for offset, logits in enumerate(self._read(key + draft, 1 + len(draft))):
                self._memo[key + draft[:offset]] = log_softmax(logits)
        self._memo.move_to_end(key)
        while len(self._memo) > self._memo_size:
            self._memo.popitem(last=False)
        return self._memo[key]

    def read_ahead(self, tokens: Sequence[int], *, gently: bool = False) -> None:
        """Put tokens into a KV cache, for a prediction that is likely to come.

        A request waits for the batch that is under way, so a CPU reads `gently` in small ones.
        """
        self._read(tokens, 0, _GENTLE_BATCH if gently and not self.model.on_gpu else None)

    def unread(self, tokens: Sequence[int]) -> int:
        """How many of the tokens a prediction would have to read."""
        return len(tokens) - max(shared_length(cached, tokens) for cached in self._held.values())

    def release(self, tokens: Sequence[int], keep: Sequence[int]) -> None:
        """The KV cache of these tokens is the next to be reused, unless it is that of `keep`."""
        slot = plan_slot(self._held, tokens).source
        if slot != plan_slot(self._held, keep).source:
            self._held = {slot: self._held[slot]} | self._held

    def log_probabilities(self, prompt: Sequence[int], tokens: Sequence[int]) -> list[float]:
        """The log-probability of each of `tokens`, written after `prompt`."""
        return [
            float(self.predict([*prompt, *tokens[:index]], partial(tuple, tokens[index:-1]))[token])
            for index, token in enumerate(tokens)
        ]

    def use_adapter(self, path: Path | None) -> None:
        """Swap the adapter, and forget all that was computed with the last one."""
        self.forget_predictions()
        self.model.run(partial(self._swap, path))
        self._adapter = path

    def forget_predictions(self) -> None:
        """Make the model run again for the next question."""
        self._memo.clear()

    def _open(self, llama: "Llama") -> None:
        llama.open_context(self.tuning.options, SLOTS, self.length)
        llama.check_weights()
        self._swap(self._adapter, llama)

    def _swap(self, adapter: Path | None, llama: "Llama") -> None:
        for slot, cached in self._held.items():
            llama.truncate(slot, 0)
            cached.clear()
        llama.use_adapter(adapter)

    def _read(self, tokens: Sequence[int], outputs: int, size: int | None = None) -> list[Scores]:
        most = self.tuning.options.batch
        return self.model.run(partial(self._decode, tokens, outputs, min(size or most, most)))

    def _decode(
        self, tokens: Sequence[int], outputs: int, size: int, llama: "Llama"
    ) -> list[Scores]:
        plan = plan_slot(self._held, tokens)
        if plan.source != plan.target:
            llama.copy(plan.source, plan.target)
        kept = llama.truncate(plan.target, min(plan.shared, len(tokens) - outputs))
        del self._held[plan.target]
        cached = self._held[plan.target] = list(tokens[:kept])
        logits: list[Scores] = []
        while len(cached) < len(tokens):
            if self.is_cancelled():
                raise Cancelled
            end = len(cached) + size
            # The outputs of one batch are overwritten by the next, so they all go into the last.
            end = len(tokens) if end >= len(tokens) else min(end, len(tokens) - outputs)
            batch = tokens[len(cached) : end]
            wanted = outputs if end == len(tokens) else 0
            logits = llama.decode(plan.target, len(cached), batch, wanted)
            cached += batch
            self.tokens_read += len(batch)
        return logits

    def close(self) -> None:
        """Free the model."""
        self._memo.clear()
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def log_softmax(logits: Scores) -> Scores:
    """Logits as log-probabilities."""
    shifted: Scores = logits - logits.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted
