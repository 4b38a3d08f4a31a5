"""A short comment for a pull request."""

import re
from collections.abc import Iterator, Sequence

from burnish.project.change import ChangeReport
from burnish.project.figures import summarize
from burnish.project.scored import Scored
from burnish.quality.model.finding import Finding
from burnish.reports.change_wording import (
    describe_change,
    describe_suppression,
    file_move,
    place_of,
    project_moves,
)
from burnish.reports.summary import place
from burnish.reports.text_parts import paragraphs
from burnish.wording import counted, printable

MAX_LISTED = 15
_LONGEST_TEXT = 300
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$!]")
# What would become a mention, a reference or a link. A space of no width after it stops that.
_LINK_START = re.compile(r"[@#]|:(?=\S)|www(?=\.)")


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """The figures, and the worst of what is listed."""
    found = [(scored, finding) for scored in results for finding in scored.report.findings]
    found.sort(key=lambda pair: -pair[1].weight)
    worse = {(file.path, it) for file in change.files for it in file.worsened} if change else set()
    findings = [_finding(s, it, (s.report.path, it) in worse) for s, it in found]
    errors = [
        f"{_code(s.report.path)}: {_prose(s.report.error)}" for s in results if s.report.error
    ]
    blocks = [
        ["### Burnish"],
        *(_change(change) if change else _project(results, len(found))),
        _list("Findings", findings),
        _list("Not judged", errors),
        *(_details(change) if change else ()),
    ]
    return paragraphs(blocks)


def _project(results: Sequence[Scored], findings: int) -> Iterator[list[str]]:
    summary = summarize(results)
    figures = {"score": summary.score, **{str(name): n for name, n in summary.dimensions.items()}}
    figures |= {"tests": summary.tests.score} if summary.tests else {}
    yield [f"{counted(findings, 'finding')} in {counted(len(results), 'file')}."]
    yield _table({name: _move(None, figure) for name, figure in figures.items()})


def _change(change: ChangeReport) -> Iterator[list[str]]:
    yield [describe_change(change)]
    yield _table({name: _move(*move) for name, move in project_moves(change).items()})


def _details(change: ChangeReport) -> Iterator[list[str]]:
    files = change.files
    suppressions = [
        f"{_code(f'{file.path}:{place_of(it)}')}: {_prose(describe_suppression(it))}"
        for file in files
        for it in file.suppressions
    ]
    fixed = [f"{_code(file.path)}: {it.rule}" for file in files for it in file.fixed]
    moves = {file.path: file_move(file) for file in files}
    moved = [f"{_code(path)}: {_move(*it)}" for path, it in moves.items() if it[0] != it[1]]
    yield _list("Suppressions added", suppressions)
    yield _list("Settings edited", list(map(_code, change.settings)))
    yield _list("Fixed", fixed)
    yield _list("Scores", moved)


def _finding(scored: Scored, finding: Finding, is_worse: bool) -> str:
    where = _code(f"{scored.report.path}:{place(finding)}")
    severity = f"**{finding.severity}{', now worse' if is_worse else ''}**"
    sources = (f" From {_code(f'{scored.path_of(it)}:{it.line}')}." for it in finding.flow[:1])
    return f"{severity} {where}: {_prose(finding.message)} ({finding.rule}){''.join(sources)}"


def _table(figures: dict[str, str]) -> list[str]:
    rows = ([name.capitalize() for name in figures], ["---"] * len(figures), figures.values())
    return [f"| {' | '.join(row)} |" for row in rows] if figures["score"] else []


def _move(before: int | str | None, after: int | str | None) -> str:
    return " → ".join(dict.fromkeys(str(it) for it in (before, after) if it is not None))


def _list(title: str, items: list[str]) -> list[str]:
    rest = [f"and {len(items) - MAX_LISTED:,} more"] * (len(items) > MAX_LISTED)
    return [f"**{title}**", "", *(f"- {it}" for it in items[:MAX_LISTED] + rest)] if items else []


def _code(text: str) -> str:
    """Between more backticks than it holds in a row."""
    text = printable(text)[:_LONGEST_TEXT]
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _prose(text: str) -> str:
    """Text in which backticks mark code."""
    text = " ".join(text.split())[:_LONGEST_TEXT]
    pieces = text.split("`")
    if len(pieces) % 2 == 0 or "``" in text:
        return _plain(text)
    return "".join(_code(it) if index % 2 else _plain(it) for index, it in enumerate(pieces))


def _plain(text: str) -> str:
    return _LINK_START.sub("\\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", printable(text)))
