"""Each candidate's mean of a measure, and its paired interval against the first candidate.

The tasks of one problem are not independent. So a problem counts once, by the mean of its tasks,
and it is problems that the bootstrap draws.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from burnish_trainer.data.split import MIN_HELD_OUT
from burnish_trainer.evaluation.intervals import paired
from burnish_trainer.evaluation.measurements import Row
from burnish_trainer.evaluation.measures import Measure


@dataclass(frozen=True)
class Figure:
    """`value` is a mean over so many `problems`. `low` and `high` bound its `change` at 95%.

    With few problems a bootstrap is far too sure of itself, so there is then no interval.
    """

    value: float | None
    problems: int
    change: float | None = None
    low: float | None = None
    high: float | None = None


def figures_of(measure: Measure, rows: Sequence[Row]) -> list[Figure]:
    """A figure for each candidate. A task that was not judged for one is left out for all."""
    by_problem = defaultdict(list)
    for row in rows:
        if values := _values(measure, row):
            by_problem[row.task.problem].append(values)
    means = [list(map(_mean, zip(*fill_ins, strict=True))) for fill_ins in by_problem.values()]
    first, *others = ([it[number] for it in means] for number in range(len(rows[0].measured)))
    return [Figure(_mean(first), _count(first)), *(compare(first, other) for other in others)]


def _values(measure: Measure, row: Row) -> list[float | None]:
    """None for a sample that the measure does not count; empty if any was not judged."""
    values = [measure.value(result, row.task.kept) for result in row.measured]
    if None in values or any(result.right is None for result in row.measured):
        return []
    return [
        value if result.passed or not measure.passing_only else None
        for value, result in zip(values, row.measured, strict=True)
    ]


def compare(first: Sequence[float | None], other: Sequence[float | None]) -> Figure:
    """`other` against `first`. Both hold a value for each problem, or None where none counts."""
    before, after = _mean(first), _mean(other)
    if before is None or after is None:
        return Figure(after, _count(other))
    if min(_count(first), _count(other)) < MIN_HELD_OUT:
        return Figure(after, _count(other), after - before)
    change = paired(list(zip(_filled(first, before), _filled(other, after), strict=True)))
    return Figure(after, _count(other), after - before, change.low, change.high)


def _filled(values: Sequence[float | None], mean: float) -> list[float]:
    """A value for every problem, with the mean and the sampling error of those that have one.

    Candidates pass different problems, yet must be resampled in pairs. This is the delta method
    for a ratio: a gap takes the mean, and the rest lie further out to make up for it.
    """
    extra = len(values) / _count(values) - 1
    return [mean if value is None else value + extra * (value - mean) for value in values]


def _count(values: Sequence[float | None]) -> int:
    return sum(value is not None for value in values)


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
