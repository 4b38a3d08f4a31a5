"""From a model's probability for a text to the chance that the text is right: Platt scaling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

DEFAULT_CONFIDENCE = 0.7
MIN_THRESHOLD = 0.1
# Some suggestions must still be shown, or a threshold could never come down again.
MAX_THRESHOLD = 0.98

_SUREST = 0.99
_MIN_SLOPE = 0.1
_NEWTON_STEPS = 50
_SETTLED = 1e-4


class Observation(NamedTuple):
    """The model's probability for a text, and what became of that text."""

    probability: float
    is_right: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Curve:
    """A line in log-odds. The default takes the model at its word."""

    intercept: float = 0.0
    slope: float = 1.0

    def chance(self, probability: float) -> float:
        """How often a text of this probability is right."""
        return _sigmoid(self.intercept + self.slope * _log_odds(probability))

    def threshold(self, chance: float) -> float:
        """The probability from which a text has this chance of being right."""
        odds = (_log_odds(chance) - self.intercept) / max(self.slope, _MIN_SLOPE)
        return min(MAX_THRESHOLD, max(MIN_THRESHOLD, _sigmoid(odds)))


def fit_curve(observations: Sequence[Observation], prior: tuple[float, float]) -> Curve:
    """Logistic regression. `prior` is how firmly intercept and slope are held to the default's."""
    curve = Curve()
    for _ in range(_NEWTON_STEPS):
        up, steeper = _newton_step(curve, observations, prior)
        # A full step can overshoot where nearly all were right, or nearly all wrong.
        damping = max(1.0, 2 * abs(up), 4 * abs(steeper))
        curve = Curve(curve.intercept + up / damping, curve.slope + steeper / damping)
        if abs(up) + abs(steeper) < _SETTLED:
            break
    return curve


def _newton_step(
    curve: Curve, observations: Sequence[Observation], prior: tuple[float, float]
) -> tuple[float, float]:
    gradient = [-prior[0] * curve.intercept, prior[1] * (1 - curve.slope)]
    hessian = [prior[0], 0.0, prior[1]]
    for probability, is_right, weight in observations:
        odds, chance = _log_odds(probability), curve.chance(probability)
        error, variance = weight * (is_right - chance), weight * chance * (1 - chance)
        gradient = [gradient[0] + error, gradient[1] + error * odds]
        hessian = [part + variance * odds**power for power, part in enumerate(hessian)]
    (first, second), (top, side, bottom) = gradient, hessian
    determinant = top * bottom - side**2
    up, steeper = bottom * first - side * second, top * second - side * first
    return up / determinant, steeper / determinant


def _log_odds(probability: float) -> float:
    bounded = min(_SUREST, max(1 - _SUREST, probability))
    return math.log(bounded / (1 - bounded))


def _sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
