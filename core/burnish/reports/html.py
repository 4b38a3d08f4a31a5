"""One page with a map of the project. It has no script and loads nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files

from burnish.project.scored import Scored
from burnish.quality.rules.catalogue import all_rules
from burnish.reports.page_head import PAGE_HEAD
from burnish.reports.summary import (
    FAIR,
    GOOD,
    describe_unjudged,
    place,
    summarize,
    worst_files,
    worst_functions,
)
from burnish.reports.treemap import Box, Tile, lay_out
from burnish.wording import counted, printable

_MAP = Box(0, 0, 1120, 560)
_MAX_FUNCTIONS = 15
# The lowest score of each band, its class in the style sheet, and its words in the legend.
_BANDS = (
    (100, "clean", "100"),
    (GOOD, "good", f"{GOOD} to 99"),
    (FAIR, "fair", f"{FAIR} to {GOOD - 1}"),
    (50, "weak", f"50 to {FAIR - 1}"),
    (0, "poor", "under 50"),
)
_HEAD = f"{PAGE_HEAD}<title>Burnish report</title>"


def render(results: Sequence[Scored]) -> str:
    """The page, in ASCII, so that it is right whatever encoding it is saved in."""
    listed = [s for s in results if s.report.error and not s.report.findings] + worst_files(results)
    anchors = {scored.report.path: f"file-{index}" for index, scored in enumerate(listed)}
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    parts = [
        f"{_HEAD}\n<style>\n{style}</style>\n</head>\n<body>",
        *_figures(results),
        *_section("Map", _map(results, anchors)),
        *_section("Worst functions", _functions(results, anchors)),
        *_section("Files", (_file(scored, anchors[scored.report.path]) for scored in listed)),
        *_section("Rules", _rules(results)),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts).encode("ascii", "xmlcharrefreplace").decode()


def _section(title: str, parts: Iterator[str]) -> list[str]:
    body = list(parts)
    return [f"<h2>{_text(title)}</h2>", *body] if body else []


def _figures(results: Sequence[Scored]) -> Iterator[str]:
    summary = summarize(results)
    kinds = ", ".join(f"{n:,} {severity}" for severity, n in summary.severities.items())
    found = counted(sum(summary.severities.values()), "finding")
    sentences = [
        f"{counted(summary.judged, 'file')}, {counted(summary.lines, 'line')}.",
        f"{found}: {kinds}." if kinds else "No findings.",
        describe_unjudged(summary.unjudged) if summary.unjudged else "",
    ]
    yield f"<h1>Burnish report</h1><p>{' '.join(sentences).strip()}</p>"
    if summary.score is not None:
        yield '<div class="figures">'
        for name, score in [("score", summary.score), *summary.dimensions.items()]:
            yield _figure(name, score)
        yield "</div>"


def _figure(name: str, score: int) -> str:
    bar = f'<i class="{_band(score)}" style="width:{score}%"></i>'
    return f"<div><span>{_text(name)}</span><b>{score}</b>{bar}</div>"


def _map(results: Sequence[Scored], anchors: Mapping[str, str]) -> Iterator[str]:
    if results:
        keys = [(band, words) for _, band, words in _BANDS] + [("unjudged", "not judged")]
        legend = "".join(f'<span><i class="{band}"></i>{words}</span>' for band, words in keys)
        yield f'<p class="legend"><span>Area is lines of code. Colour is score:</span>{legend}</p>'
        yield '<div class="map">'
        yield from (_tile(tile, anchors) for tile in lay_out(results, _MAP))
        yield "</div>"


def _tile(tile: Tile, anchors: Mapping[str, str]) -> str:
    box = tile.box
    style = (
        f"left:{box.x / _MAP.width:.3%};top:{box.y / _MAP.height:.3%};"
        f"width:{box.width / _MAP.width:.3%};height:{box.height / _MAP.height:.3%}"
    )
    if tile.file is None:
        return f'<div class="folder" style="{style}"><span>{_text(tile.name)}/</span></div>'
    report = tile.file.report
    figure = "not judged" if report.score is None else report.score
    title = f"{_text(report.path)}: {figure}, {counted(len(report.findings), 'finding')}"
    link = f' href="#{_text(anchors[report.path])}"' if report.path in anchors else ""
    label = f"<span>{_text(tile.name)}</span><b>{figure}</b>"
    return f'<a class="{_band(report.score)}"{link} style="{style}" title="{title}">{label}</a>'


def _functions(results: Sequence[Scored], anchors: Mapping[str, str]) -> Iterator[str]:
    rows = [
        _row(
            _badge(function.score),
            f"<code>{_text(function.name)}</code>",
            _link(anchors[s.report.path], f"{s.report.path}:{place(function)}"),
        )
        for s, function in worst_functions(results, _MAX_FUNCTIONS)
    ]
    if rows:
        yield f'<table class="functions">{"".join(rows)}</table>'


def _file(scored: Scored, anchor: str) -> str:
    report = scored.report
    rows = "".join(
        _row(
            place(finding),
            _severity(finding.severity),
            _prose(finding.message),
            _link(f"rule-{finding.rule}", finding.rule),
        )
        for finding in report.findings
    )
    error = f"<p>Not judged: {_prose(report.error)}</p>" if report.error else ""
    heading = f"<h3>{_badge(report.score)} {_text(report.path)}</h3>"
    return (
        f'<section id="{anchor}">{heading}{error}<table class="findings">{rows}</table></section>'
    )


def _rules(results: Sequence[Scored]) -> Iterator[str]:
    counts = Counter(finding.rule for scored in results for finding in scored.report.findings)
    for name, count in counts.most_common():
        rule = all_rules()[name]
        facts = [counted(count, "finding"), rule.dimension, *([f"CWE-{rule.cwe}"] * bool(rule.cwe))]
        examples = "".join(
            f"<figure><figcaption>{caption}</figcaption><pre>{escape(code)}</pre></figure>"
            for caption, code in (("Weak", rule.bad), ("Better", rule.good))
        )
        yield (
            f'<section id="rule-{_text(name)}"><h3>{_text(name)} <small>{", ".join(facts)}</small>'
            f"</h3><p>{_prose(rule.why)}</p><details><summary>Example</summary>"
            f'<div class="examples">{examples}</div></details></section>'
        )


def _row(*cells: str) -> str:
    inner = "</td><td>".join(cells)
    return f"<tr><td>{inner}</td></tr>\n"  # burnish: ignore[cross-site-scripting] Cells are markup.


def _link(anchor: str, words: str) -> str:
    return f'<a href="#{_text(anchor)}">{_text(words)}</a>'


def _severity(severity: str) -> str:
    escaped = _text(severity)
    return f'<span class="{escaped}">{escaped}</span>'


def _badge(score: int | None) -> str:
    return f'<span class="badge {_band(score)}">{"?" if score is None else score}</span>'


def _band(score: int | None) -> str:
    return "unjudged" if score is None else next(b for lowest, b, _ in _BANDS if score >= lowest)


def _text(text: str) -> str:
    return escape(printable(text))


def _prose(text: str) -> str:
    """Text in which backticks mark code."""
    pieces = _text(" ".join(text.split())).split("`")
    if len(pieces) % 2 == 0:
        return "`".join(pieces)
    return "".join(f"<code>{p}</code>" if index % 2 else p for index, p in enumerate(pieces))
