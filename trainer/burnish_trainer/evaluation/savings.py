"""Whether one model saves more characters than another, at the same noise.

Noise is wrong characters shown for each one saved. Showing more always saves more, so each model
is given the threshold at which it has the default setting's noise. The lines of one commit or
sitting are not independent, so it is those clusters that the bootstrap draws.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from burnish_trainer.evaluation.intervals import Difference

NOISE = 0.3
THRESHOLDS = (0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98)
MIN_CLUSTERS = 8
PLACES_A_LOOK = 250

_RESAMPLES = 500
_USUAL = NormalDist().inv_cdf(0.975)
# Each early look is another chance to be lucky, so it asks for far more (Haybittle-Peto).
_EARLY = 3.0

# For each of the thresholds, the characters saved and the wrong ones shown.
Counts = NDArray[np.float64]


def saved_at_noise(counts: Counts, noise: float = NOISE) -> NDArray[np.float64]:
    """The most that is saved with no more noise, between two thresholds or one and silence.

    Any leading axes of `counts` are kept.
    """
    counts = np.concatenate([counts, np.zeros_like(counts[..., :1, :])], axis=-2)
    saved, excess = counts[..., 0], counts[..., 1] - noise * counts[..., 0]
    quiet, bold = excess[..., :, None], excess[..., None, :]
    share = np.divide(
        quiet, quiet - bold, out=np.zeros_like(quiet - bold), where=(quiet <= 0) & (bold > 0)
    )
    mixed = (1 - share) * saved[..., :, None] + share * saved[..., None, :]
    most: NDArray[np.float64] = np.where(quiet <= 0, mixed, 0).max(axis=(-2, -1))
    return most


def resampled(clusters: Sequence[Counts] | Counts, noise: float = NOISE) -> NDArray[np.float64]:
    """What is saved in each bootstrap sample. As many clusters are always drawn alike."""
    size = len(clusters)
    draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, _RESAMPLES)
    return saved_at_noise(np.tensordot(draws.astype(float), np.array(clusters), 1), noise)


def savings(pairs: Sequence[Counts], places: int, sureness: float = _USUAL) -> Difference:
    """Characters saved a place. Each of `pairs` holds both models' counts for one cluster."""
    before, after = saved_at_noise(np.sum(pairs, axis=0)) / places
    drawn, freedom = resampled(pairs) / places, len(pairs) - 1
    error = np.std(drawn[:, 1] - drawn[:, 0]) * (len(pairs) / freedom) ** 0.5
    # Student's t, to the first order: a few clusters give an unsure error.
    margin = error * sureness * (1 + (sureness**2 + 1) / (4 * freedom))
    change = after - before
    return Difference(*map(float, (before, after, change - margin, change + margin)))


def is_clear(pairs: Sequence[Counts], places: int) -> bool:
    """Whether more places would hardly change the answer."""
    if len(pairs) < MIN_CLUSTERS:
        return False
    return savings(pairs, places, _EARLY).low > 0 or savings(pairs, places).high < 0
