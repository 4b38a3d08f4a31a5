"""Fit an adapter's lowest threshold: as high as costs few of the characters saved.

A few hundred places hold only a handful of unsure suggestions that were right, so counting those
would put the threshold wherever chance left a gap. A calibration curve through all suggestions
says instead how often one of each confidence is right, and the cost is read from that.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish.prompt.calibration import MIN_THRESHOLD, Observation, fit_curve
from burnish_server.suggest.offers import Offers
from burnish_trainer.rewards.keystrokes import keystrokes

SAVINGS_GIVEN_UP = 0.035
MIN_SHOWN = 30
MIN_RIGHT = 10

# Just enough to keep the curve finite where all sure lines were right and all others wrong.
_PRIOR = (0.25, 4.0)

Numbers = NDArray[np.float64]
# What an adapter offers at a place, and what the user kept there.
Outcome = tuple[Offers, str]


@dataclass(frozen=True)
class _Line:
    """What one step adds to a suggestion. `worth` is the characters that it saves, if right."""

    confidence: float
    worth: int
    is_right: bool


def fit_threshold(outcomes: Sequence[Outcome]) -> float | None:
    """The threshold, never under the boldest setting's. None if the places are too few to tell."""
    lines = sorted(
        (line for outcome in outcomes for line in _lines(*outcome)),
        key=lambda line: line.confidence,
    )
    if len(lines) < MIN_SHOWN or sum(line.is_right for line in lines) < MIN_RIGHT:
        return None
    worth = np.array([line.worth for line in lines], dtype=float)
    chance = _calibrated(lines, worth)
    lost = np.cumsum(chance * worth) / (chance @ worth)
    # However little it would save, a line that is likelier right than wrong is shown.
    must_show = (lost > SAVINGS_GIVEN_UP) | (chance > 0.5)
    first_shown = int(must_show.argmax())
    if first_shown == 0:
        return MIN_THRESHOLD
    return (lines[first_shown - 1].confidence + lines[first_shown].confidence) / 2


def _lines(offers: Offers, kept: str) -> list[_Line]:
    lines, before = [], 0
    for step in offers.steps:
        saved = keystrokes(step.text, step.text).saved
        if step.threshold >= MIN_THRESHOLD and saved > before:
            is_right = not keystrokes(step.text, kept).wrong
            lines.append(_Line(step.threshold, saved - before, is_right))
        before = saved
    return lines


def _calibrated(lines: Sequence[_Line], worth: Numbers) -> Numbers:
    """The chance that each line is right. Lines count by their worth."""
    weights = worth / worth.mean()
    pairs = zip(lines, weights, strict=True)
    curve = fit_curve([Observation(it.confidence, it.is_right, w) for it, w in pairs], _PRIOR)
    return np.array([curve.chance(line.confidence) for line in lines])
