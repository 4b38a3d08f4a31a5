"""What is measured of each completion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from burnish.quality.model import figures
from burnish.quality.model.finding import DIMENSIONS, Dimension
from burnish_trainer.evaluation.measurements import Measurement
from burnish_trainer.rewards.keystrokes import keystrokes


@dataclass(frozen=True)
class Measure:
    """`value` takes a result and the text that belongs there, and gives None for "not judged"."""

    key: str
    label: str
    value: Callable[[Measurement, str], float | None]
    passing_only: bool = False
    digits: int = 3


def _earned(result: Measurement, _kept: str) -> float | None:
    return None if result.right is None or result.quality is None else result.right * result.quality


SAVED = Measure(
    "saved", "characters saved", lambda it, kept: keystrokes(it.text, kept).saved, digits=1
)
WRONG = Measure(
    "wrong", "wrong characters", lambda it, kept: keystrokes(it.text, kept).wrong, digits=1
)
CORRECTNESS = Measure("correctness", "correctness", lambda it, _: it.right)
QUALITY = Measure("quality", "quality, all samples", lambda it, _: it.quality)
EARNED = Measure("earned", "quality times correctness", _earned)


def measures_for(*, tested: bool, feedback: bool) -> list[Measure]:
    """The measures in the order of the table. Closeness never goes by the name of a pass rate."""
    key, right, passing = (
        ("pass_rate", "pass rate", "passing") if tested else ("closeness", "closeness", "close")
    )
    return [
        *((SAVED, WRONG) if feedback else ()),
        replace(CORRECTNESS, key=key, label=right),
        QUALITY,
        EARNED,
        Measure("quality_passing", f"quality, {passing} samples", lambda it, _: it.quality, True),
        *(Measure(name, f"  {name}", partial(_quality_in, name), True) for name in DIMENSIONS),
        Measure("length", "length in characters", lambda it, _: len(it.text), digits=1),
        Measure("empty", "share left empty", lambda it, _: float(not it.text)),
    ]


def _quality_in(dimension: Dimension, result: Measurement, _kept: str) -> float | None:
    if not result.verdict.reward:
        return result.quality
    return figures.reward(
        figures.penalty(it for it in result.verdict.added if it.dimension == dimension)
    )
