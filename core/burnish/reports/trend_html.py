"""A trend as one page. It has no script and loads nothing."""

from collections.abc import Iterator

from burnish.reports.html_parts import badge, page, section, table_row, text
from burnish.reports.trend import Series, describe_gaps, describe_trend, series_of
from burnish.trend.history import Trend

_HEIGHT = 100
_GRID = 5


def render_html(trend: Trend) -> str:
    """A chart for each figure, the hot spots, and the figures as a table."""
    series = series_of(trend)
    return page(
        "Burnish trend",
        [
            f"<h1>{text(trend.top.name)}: trend</h1>",
            f"<p>{describe_trend(trend)} {describe_gaps(trend)}</p>",
            '<div class="charts">',
            *(_chart(name, points) for name, points in series.items()),
            "</div>",
            *section("Hot spots", _hot_spots(trend)),
            *section("Commits", _table(trend, series)),
        ],
    )


def _chart(name: str, points: Series) -> str:
    """Its axis runs between the multiples of five around its figures."""
    (first, old), (last, new) = points[0], points[-1]
    high = min(100, (max(figure for _, figure in points) // _GRID + 1) * _GRID)
    low = min(min(figure for _, figure in points) // _GRID * _GRID, high - _GRID)
    places = [
        (
            100 * (commit.time - first.time) / ((last.time - first.time) or 1),
            _HEIGHT * (high - figure) / (high - low),
        )
        for commit, figure in points
    ]
    line = " ".join(f"{x:.2f},{y:.1f}" for x, y in places)
    dots = "".join(
        f'<circle cx="{x:.2f}%" cy="{y:.1f}" r="2.5">'
        f"<title>{commit.day}, {commit.id[:10]}: {figure}</title></circle>"
        for (x, y), (commit, figure) in zip(places, points, strict=True)
    )
    return (
        f"<figure><figcaption><span>{text(name)}</span><b>{old} &rarr; {new}</b></figcaption>"
        f'<svg height="{_HEIGHT}" role="img" aria-label="{text(name)}, from {old} to {new}">'
        f'<text x="-8" y="4">{high}</text><text x="-8" y="{_HEIGHT + 4}">{low}</text>'
        f'<svg viewBox="0 0 100 {_HEIGHT}" preserveAspectRatio="none">'
        f'<polyline points="{line}"/></svg>{dots}</svg>'
        f"<small><span>{first.day}</span><span>{last.day}</span></small></figure>"
    )


def _hot_spots(trend: Trend) -> Iterator[str]:
    rows = "".join(
        table_row(
            badge(spot.score),
            f"<code>{text(spot.name)}</code>",
            f"{spot.changes} changes",
            f"{text(spot.path)}:{spot.line}",
        )
        for spot in trend.hot_spots
    )
    if rows:
        yield "<p>Poor functions that change often, by changes times the points lost.</p>"
        yield f'<table class="functions">{rows}</table>'


def _table(trend: Trend, series: dict[str, Series]) -> Iterator[str]:
    columns = list(map(dict, series.values()))
    yield "<details><summary>The figures as a table</summary><table>"
    yield table_row(*(f"<b>{it.capitalize()}</b>" for it in ("day", "commit", *series, "lines")))
    for commit, standing in reversed(trend.points):
        figures = (str(column.get(commit, "")) for column in columns)
        yield table_row(str(commit.day), commit.id[:10], *figures, f"{standing.lines:,}")
    yield "</table></details>"
