"""How much a figure changed, and how sure that is."""

import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_RESAMPLES = 2000


@dataclass(frozen=True)
class Difference:
    """The mean before and after, and the 95% interval of the difference."""

    before: float
    after: float
    low: float
    high: float

    def describe(self, digits: int) -> str:
        """The figures, as they stand in a sentence."""
        interval = f"95%: {self.low:+.{digits}f} to {self.high:+.{digits}f}"
        return f"{self.before:.{digits}f} to {self.after:.{digits}f} ({interval})"


def paired(pairs: Sequence[tuple[float, float]]) -> Difference:
    """A paired bootstrap. It is seeded, so the same pairs always give the same interval."""
    differences = [after - before for before, after in pairs]
    chance = random.Random(0)
    means = [
        statistics.fmean(chance.choices(differences, k=len(differences))) for _ in range(_RESAMPLES)
    ]
    low, *_, high = statistics.quantiles(means, n=40)
    before, after = map(statistics.fmean, zip(*pairs, strict=True))
    return Difference(before, after, low, high)


def wilson_interval(wins: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike a bootstrap, it stays wide for a few equal answers."""
    spread = statistics.NormalDist().inv_cdf(0.975) ** 2
    centre = (wins + spread / 2) / (trials + spread)
    margin = math.sqrt(spread * (wins * (trials - wins) / trials + spread / 4)) / (trials + spread)
    return max(0.0, centre - margin), min(1.0, centre + margin)
