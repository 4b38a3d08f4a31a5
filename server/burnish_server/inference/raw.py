"""The model's own text, with no healing, filter or guard: what the standard routes give."""

import codecs
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from burnish_server.inference.decoding import decode
from burnish_server.inference.engine import Engine
from burnish_server.inference.options import Scores
from burnish_server.inference.sampling import Sampling, draw_index

Ending = Literal["eos", "word", "limit"]


@dataclass(frozen=True)
class RawOptions:
    """`ends_at` may name an offset in the text so far at which to end, as a stop string does."""

    max_tokens: int
    sampling: Sampling
    stop: Sequence[str] = ()
    seed: int | None = None
    bias: Mapping[int, float] = field(default_factory=dict)
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0
    ends_at: Callable[[str], int | None] | None = None


@dataclass(frozen=True)
class DecodedToken:
    """One token, with the text that it made certain. The last step has an `ending`.

    `start` is where the token's own text begins in all that was written.
    """

    text: str
    token: int | None = None
    scores: Scores | None = None
    ending: Ending | None = None
    start: int = 0


def write(engine: Engine, prompt: Sequence[int], options: RawOptions) -> Iterator[DecodedToken]:
    """Continue the prompt. Text that may yet turn out to start a stop string is held back."""
    chance = random.Random(options.seed)
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    counts: Counter[int] = Counter()
    text, sent = "", 0
    if not options.max_tokens:
        engine.read_ahead(prompt)

    def choose(scores: Scores) -> tuple[int, Scores]:
        return draw_index(_adjusted(scores, counts, options), options.sampling, chance), scores

    written = decode(engine, prompt, choose, drafts=options.sampling.temperature == 0)
    for token, scores in islice(written, options.max_tokens):
        if not (piece := engine.vocabulary.pieces[token]):
            yield DecodedToken(text[sent:], ending="eos")
            return
        counts[token] += 1
        start, text = len(text), text + decoder.decode(piece)
        if (end := _end(text, options)) is not None:
            yield DecodedToken(text[sent:end], token, scores, "word", start)
            return
        certain = len(text) - _undecided(text, options)
        yield DecodedToken(text[sent:certain], token, scores, start=start)
        sent = max(sent, certain)
    yield DecodedToken(text[sent:], ending="limit")


def _adjusted(scores: Scores, counts: Counter[int], options: RawOptions) -> Scores:
    if not (options.bias or options.presence_penalty or options.frequency_penalty):
        return scores
    scores = scores.copy()
    for token, bias in options.bias.items():
        scores[token] += bias
    for token, count in counts.items():
        scores[token] -= options.presence_penalty + count * options.frequency_penalty
    return scores


def _end(text: str, options: RawOptions) -> int | None:
    ends = [text.find(stop) for stop in options.stop if stop and stop in text]
    if options.ends_at and (end := options.ends_at(text)) is not None:
        ends.append(end)
    return min(ends, default=None)


def _undecided(text: str, options: RawOptions) -> int:
    starts = (stop[:size] for stop in options.stop for size in range(len(stop)))
    held = max((len(start) for start in starts if text.endswith(start)), default=0)
    return max(held, len(text) - len(text.rstrip())) if options.ends_at else held
