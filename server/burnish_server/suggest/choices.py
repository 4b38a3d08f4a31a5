"""The tokens of a sample, each with its probability."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from burnish.prompt.build import Prompt
from burnish.prompt.names import Constraint
from burnish.prompt.sample import Sample
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.decoding import decode
from burnish_server.inference.engine import Engine, log_softmax
from burnish_server.inference.options import Scores
from burnish_server.inference.sampling import Sampling, draw_index, likeliest

_VARIED = Sampling(temperature=0.8, top_k=20)
_TOKENS_CHECKED = 100
_ENDINGS_CHECKED = 20
_NEVER = -1e4
_WORD, _CALL, _OTHER = range(3)


@dataclass(frozen=True)
class Choice:
    """`word_ends` is the probability of all tokens that would end a word here as this one does.

    For an opening bracket those are the other opening brackets, and else all that start no word.
    """

    token: int
    piece: bytes
    probability: float
    word_ends: float

    @property
    def continues_word(self) -> bool:
        """Whether it starts with a letter, a digit or an underscore."""
        return _kind(self.piece) == _WORD


def choices(
    model: Engine | Endpoint,
    prompt: Prompt,
    sample: Sample,
    seed: int | None,
    constraints: Sequence[Constraint],
) -> Iterator[Choice]:
    """The likeliest tokens or, with a seed, varied ones. Push each before taking the next."""
    if isinstance(model, Endpoint):
        piece = model.vocabulary.piece
        return (Choice(token, piece(token), p, p) for token, p in model.write(prompt, seed))
    chance = None if seed is None else random.Random(seed)
    choose = partial(_choose, model.vocabulary, sample, chance, constraints)
    return (choice for _, choice in decode(model, prompt.tokens, choose))


def next_token(sample: Sample, chance: random.Random | None, scores: Scores) -> tuple[int, float]:
    """The likeliest token that the sample allows or, by `chance`, another, with its probability."""
    allowed = sample.allowed()
    if allowed is not None:
        scores = scores[allowed] - np.logaddexp.reduce(scores[allowed])
    index = int(scores.argmax()) if chance is None else draw_index(scores, _VARIED, chance)
    return index if allowed is None else allowed[index], math.exp(scores[index])


def _choose(
    vocabulary: Vocabulary,
    sample: Sample,
    chance: random.Random | None,
    constraints: Sequence[Constraint],
    scores: Scores,
) -> tuple[int, Choice]:
    steered = _steered(vocabulary, sample, constraints, scores) if constraints else scores
    token, probability = next_token(sample, chance, steered)
    piece, word_ends = vocabulary.piece(token), probability
    if sample.text and (kind := _kind(piece)) != _WORD:
        alike = _endings(vocabulary)[kind]
        # A word is no less sure because the name after it is steered.
        views = (scores, steered) if constraints else (scores,)
        word_ends = max(probability, *(float(np.exp(it[alike]).sum()) for it in views))
    return token, Choice(token, piece, probability, word_ends)


def _steered(
    vocabulary: Vocabulary, sample: Sample, constraints: Sequence[Constraint], scores: Scores
) -> Scores:
    """The scores of just the tokens that are known to meet the constraints.

    Those that were not checked keep their share, so a name is not sure for being the only one left.
    """
    before = sample.place.before

    def breaks(token: int) -> bool:
        text = sample.text_with(vocabulary.piece(token) or b"\n")
        return not all(it.admits(before, text) for it in constraints)

    allowed = np.array(sample.allowed() or np.arange(len(scores)))
    checked = set(allowed[likeliest(scores[allowed], _TOKENS_CHECKED)].tolist())
    if not (broken := set(filter(breaks, checked))):
        return scores
    endings = [rest for it in constraints for rest in it.endings(before, sample.text)]
    checked.update(vocabulary.encode(rest)[0] for rest in endings[:_ENDINGS_CHECKED])
    remaining = scores.copy()
    remaining[list(broken)] = _NEVER
    steered, fitting = np.full_like(scores, _NEVER), list(checked - broken)
    steered[fitting] = log_softmax(remaining)[fitting]
    return steered


@lru_cache(maxsize=1)
def _endings(vocabulary: Vocabulary) -> dict[int, NDArray[np.intp]]:
    kinds = np.array([_kind(piece) for piece in vocabulary.pieces])
    return {_CALL: np.flatnonzero(kinds == _CALL), _OTHER: np.flatnonzero(kinds != _WORD)}


def _kind(piece: bytes) -> int:
    first = piece[:1]
    if first.isalnum() or first == b"_" or not first.isascii():
        return _WORD
    return _CALL if first == b"(" else _OTHER
