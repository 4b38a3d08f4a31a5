"""One page with a map of the project. It has no script and loads nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from burnish.project.change import ChangeReport
from burnish.project.figures import summarize
from burnish.project.scored import Scored
from burnish.quality.model.finding import Finding
from burnish.quality.rules.catalogue import all_rules
from burnish.reports.change_wording import describe_change, describe_suppressions
from burnish.reports.html_parts import BANDS, badge, band, page, section, table_row, text
from burnish.reports.summary import (
    describe_unjudged,
    place,
    worst_files,
    worst_functions,
)
from burnish.reports.treemap import Box, Tile, lay_out
from burnish.wording import counted

_MAP = Box(0, 0, 1120, 560)
_MAX_FUNCTIONS = 15


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """The figures, the map, the worst code, and the rules that it breaks."""
    listed = [s for s in results if s.report.error and not s.report.findings] + worst_files(results)
    anchors = {scored.report.path: f"file-{index}" for index, scored in enumerate(listed)}
    parts = [
        *_figures(results),
        *section("The change", _change(change)),
        *section("Map", _map(results, anchors)),
        *section("Worst functions", _functions(results, anchors)),
        *section("Files", (_file(scored, anchors[scored.report.path]) for scored in listed)),
        *section("Rules", _rules(results)),
    ]
    return page("Burnish report", parts)


def _figures(results: Sequence[Scored]) -> Iterator[str]:
    summary = summarize(results)
    kinds = ", ".join(f"{n:,} {severity}" for severity, n in summary.severities.items())
    found = counted(sum(summary.severities.values()), "finding")
    sentences = [
        f"{counted(summary.judged, 'file')}, {counted(summary.lines, 'line')}.",
        f"Tests are apart: {counted(summary.tests.judged, 'file')}." if summary.tests else "",
        f"{found}: {kinds}." if kinds else "No findings.",
        describe_unjudged(summary.unjudged) if summary.unjudged else "",
    ]
    yield f"<h1>Burnish report</h1><p>{' '.join(filter(None, sentences))}</p>"
    if summary.score is not None:
        yield '<div class="figures">'
        for name, score in [("score", summary.score), *summary.dimensions.items()]:
            yield _figure(name, score)
        if summary.tests and summary.tests.score is not None:
            yield _figure("tests", summary.tests.score)
        yield "</div>"


def _change(change: ChangeReport | None) -> Iterator[str]:
    if change:
        sentences = (describe_change(change), *describe_suppressions(change))
        yield from (f"<p>{text(sentence)}</p>" for sentence in sentences)


def _figure(name: str, score: int) -> str:
    bar = f'<i class="{band(score)}" style="width:{score}%"></i>'
    return f"<div><span>{text(name)}</span><b>{score}</b>{bar}</div>"


def _map(results: Sequence[Scored], anchors: Mapping[str, str]) -> Iterator[str]:
    if results:
        keys = [(name, words) for _, name, words in BANDS] + [("unjudged", "not judged")]
        legend = "".join(f'<span><i class="{name}"></i>{words}</span>' for name, words in keys)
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
        return f'<div class="folder" style="{style}"><span>{text(tile.name)}/</span></div>'
    report = tile.file.report
    figure = "not judged" if report.score is None else report.score
    title = f"{text(f'{report.path}: {figure}')}, {counted(len(report.findings), 'finding')}"
    link = f' href="#{text(anchors[report.path])}"' if report.path in anchors else ""
    label = f"<span>{text(tile.name)}</span><b>{text(str(figure))}</b>"
    return f'<a class="{band(report.score)}"{link} style="{style}" title="{title}">{label}</a>'


def _functions(results: Sequence[Scored], anchors: Mapping[str, str]) -> Iterator[str]:
    rows = [
        table_row(
            badge(function.score),
            f"<code>{text(function.name)}</code>",
            _link(anchors[s.report.path], f"{s.report.path}:{place(function)}"),
        )
        for s, function in worst_functions(results, _MAX_FUNCTIONS)
    ]
    if rows:
        yield f'<table class="functions">{"".join(rows)}</table>'


def _file(scored: Scored, anchor: str) -> str:
    report = scored.report
    rows = "".join(
        table_row(
            place(finding),
            _severity(finding.severity),
            _prose(finding.message) + _flow(scored, finding),
            _link(f"rule-{finding.rule}", finding.rule),
        )
        for finding in report.findings
    )
    error = f"<p>Not judged: {_prose(report.error)}</p>" if report.error else ""
    heading = f"<h3>{badge(report.score)} {text(report.path)}</h3>"
    return (
        f'<section id="{anchor}">{heading}{error}<table class="findings">{rows}</table></section>'
    )


def _flow(scored: Scored, finding: Finding) -> str:
    steps = "".join(
        f"<li><code>{text(scored.path_of(step))}:{step.line:d}</code> {_prose(step.message)}</li>"
        for step in finding.flow
    )
    return steps and f'<ol class="flow">{steps}</ol>'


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
            f'<section id="rule-{text(name)}"><h3>{text(name)} <small>{", ".join(facts)}</small>'
            f"</h3><p>{_prose(rule.why)}</p><details><summary>Example</summary>"
            f'<div class="examples">{examples}</div></details></section>'
        )


def _link(anchor: str, words: str) -> str:
    return f'<a href="#{text(anchor)}">{text(words)}</a>'


def _severity(severity: str) -> str:
    escaped = text(severity)
    return f'<span class="{escaped}">{escaped}</span>'


def _prose(words: str) -> str:
    """Text in which backticks mark code."""
    pieces = text(" ".join(words.split())).split("`")
    if len(pieces) % 2 == 0:
        return "`".join(pieces)
    return "".join(f"<code>{p}</code>" if index % 2 else p for index, p in enumerate(pieces))
