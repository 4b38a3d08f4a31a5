"""A trend, for a terminal and for other programs."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from burnish.quality.model.finding import DIMENSIONS
from burnish.reports.terminal import BOLD, DIM, RED, style
from burnish.reports.text_parts import paragraphs, score_text
from burnish.trend.commits import DatedCommit
from burnish.trend.history import Trend
from burnish.wording import counted, printable

_BARS = "▁▂▃▄▅▆▇█"
_MAX_BARS = 56
_WIDEST_NAME = 44

Series = list[tuple[DatedCommit, int]]


def series_of(trend: Trend) -> dict[str, Series]:
    """The score, each dimension and the tests' score, at the commits that have one."""
    series: dict[str, Series] = {name: [] for name in ("score", *DIMENSIONS, "tests")}
    for commit, it in trend.points:
        for name, figure in {"score": it.score, **it.dimensions, "tests": it.tests}.items():
            if figure is not None:
                series[name].append((commit, figure))
    return {name: points for name, points in series.items() if points}


def describe_trend(trend: Trend) -> str:
    """The time that it covers, and the size of the code."""
    (first, old), (last, new) = trend.points[0], trend.points[-1]
    return (
        f"{counted(len(trend.points), 'commit')} from {first.day} to {last.day}. "
        f"Without tests, the code went from {old.lines:,} to {counted(new.lines, 'line')}."
    )


def describe_gaps(trend: Trend) -> str:
    """Files that count as 0 would otherwise pass for a fall in quality. Empty if there are none."""
    counts = [standing.unjudged for _, standing in trend.points if standing.unjudged]
    return (
        f"At {counted(len(counts), 'commit')}, up to {counted(max(counts), 'file')} could not be "
        "judged, and count as 0."
        if counts
        else ""
    )


def trend_fields(trend: Trend) -> dict[str, Any]:
    """As values that JSON can hold."""
    points = [
        {"commit": commit.id, "time": commit.time} | asdict(it) for commit, it in trend.points
    ]
    return {"points": points, "hot_spots": list(map(asdict, trend.hot_spots))}


def render_json(trend: Trend) -> str:
    """One line of ASCII."""
    return json.dumps(trend_fields(trend)) + "\n"


def render_text(trend: Trend) -> str:
    """A line of bars for each figure, scaled to its own range, and then the hot spots."""
    lines = [_sparkline(name, points) for name, points in series_of(trend).items()]
    gaps = [style(sentence, RED) for sentence in [describe_gaps(trend)] if sentence]
    return paragraphs([[describe_trend(trend), *gaps], lines, _hot_spots(trend)])


def _sparkline(name: str, points: Series) -> str:
    figures = [figure for _, figure in points]
    low, high = min(figures), max(figures)
    # A move of one point is not to look like a cliff.
    step = max(1, (high - low) / (len(_BARS) - 1))
    shown = figures[:: -math.ceil(len(figures) / _MAX_BARS)][::-1]
    bars = "".join(_BARS[round((figure - low) / step)] for figure in shown)
    extent = style(f"{low} to {high}", DIM) if low < high else ""
    first, last = score_text(figures[0], 3), score_text(figures[-1], 3)
    return f"{name.capitalize():<16}{first} {bars} {last}  {extent}".rstrip()


def _hot_spots(trend: Trend) -> Iterator[str]:
    if not trend.hot_spots:
        yield "No hot spots: no poor function changed more than once."
        return
    yield style("Hot spots: poor functions that change often", BOLD)
    width = min(max(len(spot.name) for spot in trend.hot_spots), _WIDEST_NAME)
    for spot in trend.hot_spots:
        where = style(printable(f"{spot.path}:{spot.line}"), DIM)
        changes = f"{spot.changes:>3} changes"
        yield f"  {score_text(spot.score, 3)}  {changes}  {printable(spot.name):<{width}}  {where}"
