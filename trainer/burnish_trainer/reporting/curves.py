"""One figure's curve over a run's steps, as inline SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean

_WIDTH, _HEIGHT = 350, 180
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 342, 10, 156
_LABEL_GAP = 6
_MAX_DOTS = 300
# One step's reward is mostly the luck of its tasks. The line averages this share of the run.
_SMOOTHED_SHARE = 0.2
_MIN_SMOOTHED = 3

Point = tuple[float, float]


@dataclass(frozen=True)
class _Axes:
    first: float
    last: float
    ticks: list[float]

    def x(self, step: float) -> float:
        share = (step - self.first) / (self.last - self.first) if self.last > self.first else 0.5
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)

    def y(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def curve(title: str, points: Sequence[Point]) -> str:
    """Dots for the steps, and a line for their moving mean. There must be a point."""
    dots = _thinned(points)
    line = _smoothed(dots)
    axes = _Axes(points[0][0], points[-1][0], _ticks([value for _, value in dots]))
    trend = f"{line[0][1]:.2f} to {line[-1][1]:.2f}"
    path = " ".join(f"{axes.x(step)},{axes.y(value)}" for step, value in line)
    parts = [
        f"<figure><figcaption><b>{escape(title)}</b><span>{trend}</span></figcaption>",
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}: {trend}">',
        *_grid(axes),
        *(f'<circle cx="{axes.x(step)}" cy="{axes.y(value)}" r="1.8"/>' for step, value in dots),
        f'<polyline points="{path}"/></svg></figure>',
    ]
    return "".join(parts)


def _thinned(points: Sequence[Point]) -> list[Point]:
    size = math.ceil(len(points) / _MAX_DOTS)
    return [_centre(points[start : start + size]) for start in range(0, len(points), size)]


def _smoothed(points: Sequence[Point]) -> list[Point]:
    size = min(len(points), max(_MIN_SMOOTHED, round(len(points) * _SMOOTHED_SHARE)))
    return [_centre(points[start : start + size]) for start in range(len(points) - size + 1)]


def _centre(points: Sequence[Point]) -> Point:
    return fmean(step for step, _ in points), fmean(value for _, value in points)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values and zero, so that no small change looks large."""
    low, high = min(0.0, *values), max(0.0, *values)
    span = high - low if high - low > 1e-9 else 1.0
    unit = 10.0 ** math.floor(math.log10(span / 4))
    gap = next(unit * factor for factor in (1, 2, 2.5, 5, 10, 20) if unit * factor * 4 >= span)
    numbers = range(math.floor(low / gap), math.ceil((low + span) / gap) + 1)
    return [number * gap for number in numbers]


def _grid(axes: _Axes) -> Iterator[str]:
    beside, below = _LEFT - _LABEL_GAP, _HEIGHT - _LABEL_GAP
    for tick in axes.ticks:
        height = axes.y(tick)
        yield f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{height}" y2="{height}"/>'
        yield f'<text x="{beside}" y="{height + 4:.1f}" text-reference="end">{tick:g}</text>'
    yield f'<text x="{_LEFT}" y="{below}">step {axes.first:,.0f}</text>'
    yield f'<text x="{_RIGHT}" y="{below}" text-reference="end">{axes.last:,.0f}</text>'
