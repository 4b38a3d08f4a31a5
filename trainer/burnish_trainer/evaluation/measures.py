"""What is measured of each completion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from burnish.quality.model import figures
from burnish.quality.model.finding import DIMENSIONS, Dimension
from burnish_trainer.evaluation.measurements import Measurement
from burnish_trainer.rewards.keystrokes import keystrokes


@dataclass(frozen=True)
class Measure:
    """`value` takes a mark and the text that belongs there, and gives None for "not judged"."""

    key: str
    label: str
    value: Callable[[Measurement, str], float | None]
    passing_only: bool = False
    digits: int = 3


_KEYSTROKES = (
    Measure(
        "saved", "characters saved", lambda it, kept: keystrokes(it.text, kept).saved, digits=1
    ),
    Measure(
        "wrong", "wrong characters", lambda it, kept: keystrokes(it.text, kept).wrong, digits=1
    ),
)


def measures_for(*, tested: bool, feedback: bool) -> list[Measure]:
    """The measures in the order of the table. Closeness never goes by the name of a pass rate."""
    key, right, passing = (
        ("pass_rate", "pass rate", "passing") if tested else ("closeness", "closeness", "close")
    )
    return [
        *(_KEYSTROKES if feedback else ()),
        Measure(key, right, lambda it, _: it.right),
        Measure("quality", "quality, all samples", lambda it, _: it.quality),
        Measure("earned", "quality times correctness", _earned),
        Measure("quality_passing", f"quality, {passing} samples", lambda it, _: it.quality, True),
        *(Measure(name, f"  {name}", partial(_quality_in, name), True) for name in DIMENSIONS),
        Measure("length", "length in characters", lambda it, _: len(it.text), digits=1),
        Measure("empty", "share left empty", lambda it, _: float(not it.text)),
    ]


def _earned(mark: Measurement, _kept: str) -> float | None:
    return None if mark.right is None or mark.quality is None else mark.right * mark.quality


def _quality_in(dimension: Dimension, mark: Measurement, _kept: str) -> float | None:
    if not mark.verdict.judged or mark.verdict.breaks_syntax:
        return mark.quality
    return figures.reward(
        figures.penalty(it for it in mark.verdict.added if it.dimension == dimension)
    )
