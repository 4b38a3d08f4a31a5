"""Scores the bytes of files. Importing this loads the analyzers, so a cached run does not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from burnish.errors import BurnishError
from burnish.index.packing import PackedIndex, pack
from burnish.index.project import IndexView
from burnish.project.content import Content
from burnish.project.ipynb import Cell
from burnish.project.notebook import Joined
from burnish.project.roots import Project
from burnish.project.scored import CellFinding, CellFunction, Scored
from burnish.project.sources import SourceFile, parse_source
from burnish.project.warm import Warm
from burnish.prompt.context import with_lf
from burnish.quality.linter.pipeline import score_in
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report

_NO_INDEXES: Mapping[Project, PackedIndex] = {}
_LINE_MENTION = re.compile(r"\bline (\d{1,9})\b")


def judge(
    contents: Sequence[Content],
    indexes: Mapping[Project, PackedIndex] = _NO_INDEXES,
    warm: Warm | None = None,
) -> list[Scored]:
    """A result for each file, in order."""
    results: dict[int, Scored] = {}
    sources: dict[int, SourceFile] = {}
    for index, content in enumerate(contents):
        try:
            sources[index] = parse_source(content.data, PurePath(content.name))
        except BurnishError as error:
            results[index] = Scored(
                Report(content.name, error=str(error)), content.data.count(b"\n")
            )
    for index, source in sources.items():
        content = contents[index]
        view = content.place and IndexView(indexes[content.place[0]].index, content.place[1])
        cache = warm.cache_for(content.name, len(source.code)) if warm else None
        report = score_in(view, source.code, content.name, content.options, cache)
        if source.joined and source.cells:
            report = _by_cell(report, source.joined, source.cells)
        report = replace(report, findings=list(map(_without_code, report.findings)))
        lines = with_lf(source.code).rstrip().count("\n") + 1
        answers = pack(view.answers) if view and view.answers else b""
        results[index] = Scored(report, lines, repeatable=not report.transient, answers=answers)
    return [results[index] for index in range(len(contents))]


def _without_code(finding: Finding) -> Finding:
    """A fix repeats the code around it, which the cache must not hold. `--fix` scores anew."""
    return replace(finding, fix=finding.fix and replace(finding.fix, title="", edits=()))


def _by_cell(report: Report, joined: Joined, cells: Sequence[Cell]) -> Report:
    def place(mention: re.Match[str]) -> str:
        index, line = joined.locate(int(mention[1]))
        return f"line {line} of cell {cells[index].number}"

    def finding(whole: Finding) -> Finding:
        index, local = joined.in_cell(whole)
        # A step has a line, but no cell.
        local = replace(local, message=_LINE_MENTION.sub(place, local.message), flow=())
        file_lines = cells[index].file_lines
        file_line = file_lines[min(local.line, len(file_lines)) - 1]
        return CellFinding(**vars(local), cell=cells[index].number, file_line=file_line)

    def function(whole: FunctionScore) -> FunctionScore:
        index, line = joined.locate(whole.line)
        local = replace(whole, line=line, end_line=line + whole.end_line - whole.line)
        return CellFunction(**vars(local), cell=cells[index].number)

    return replace(
        report,
        error=report.error and _LINE_MENTION.sub(place, report.error),
        findings=[finding(whole) for whole in report.findings],
        functions=[function(whole) for whole in report.functions],
    )
