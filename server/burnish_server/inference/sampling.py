"""Drawing a token from the model's log-probabilities."""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish_server.inference.options import Scores


@dataclass(frozen=True)
class Sampling:
    """A `top_k` of 0 is no limit."""

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0


def likeliest(scores: Scores, count: int) -> NDArray[np.intp]:
    """The indices of the highest scores, highest first."""
    if not 0 < count < len(scores):
        return np.argsort(-scores)
    top = np.argpartition(-scores, count)[:count]
    return top[np.argsort(-scores[top])]


def draw_index(scores: Scores, sampling: Sampling, chance: random.Random) -> int:
    """The index of one score."""
    if sampling.temperature <= 0:
        return int(scores.argmax())
    is_limited = sampling.top_k or sampling.top_p < 1
    tokens = likeliest(scores, sampling.top_k) if is_limited else np.arange(len(scores))
    weights = np.exp((scores[tokens].astype(np.float64) - scores.max()) / sampling.temperature)
    weights[weights < sampling.min_p] = 0
    sums = weights.cumsum()
    reach = sums[np.searchsorted(sums, sampling.top_p * sums[-1])]
    return int(tokens[np.searchsorted(sums, chance.random() * reach, side="right")])
