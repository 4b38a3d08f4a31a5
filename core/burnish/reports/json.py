"""The report for other programs. Its fields are a promise."""

import json
from collections.abc import Sequence
from typing import Any

from burnish.project.change import ChangeReport, FileChange
from burnish.project.figures import Summary, summarize
from burnish.project.scored import Scored, cell_of
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore

_FUNCTION = ("name", "line", "score")
_RANGE = ("line", "column", "end_line", "end_column")
_FINDING = ("rule", "dimension", "severity", "cwe", *_RANGE, "message", "weight")

Json = dict[str, Any]


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """One line of ASCII, so that each round of `--watch` is a line."""
    project = summarize(change.after if change else results)
    document = {"files": list(map(file_fields, results)), "project": project_fields(project)}
    return json.dumps(document | ({"change": change_fields(change)} if change else {})) + "\n"


def file_fields(scored: Scored) -> Json:
    """One file's report."""
    report = scored.report
    return {
        "path": report.path,
        "error": report.error,
        "partial": report.partial,
        "score": report.score,
        "penalty": report.penalty,
        "reward": None if report.reward is None else round(report.reward, 4),
        "dimensions": report.dimensions,
        "functions": [_fields(function, _FUNCTION) for function in report.functions],
        "findings": _findings(scored, report.findings),
    }


def project_fields(summary: Summary) -> Json:
    """The figures of the product's code, and within them those of the tests."""
    return _figures(summary) | {"tests": summary.tests and _figures(summary.tests)}


def change_fields(change: ChangeReport) -> Json:
    """What `--since` found."""
    return {
        "base": change.base,
        "before": project_fields(summarize(change.before)),
        "after": project_fields(summarize(change.after)),
        "files": list(map(_file_change, change.files)),
        "settings": change.settings,
    }


def _figures(summary: Summary) -> Json:
    dimensions = summary.dimensions or None
    size = {"files": summary.judged, "lines": summary.lines}
    return {"score": summary.score, "dimensions": dimensions} | size


def _file_change(file: FileChange) -> Json:
    before, after = file.before, file.after
    worsened = zip(_findings(after, [*file.worsened]), file.worsened.values(), strict=True)
    return {
        "path": file.path,
        "path_before": before and before.report.path,
        "deleted": after is None,
        "error": after and after.report.error,
        "before": before and before.report.score,
        "after": after and after.report.score,
        "functions": [_function_change(*pair) for pair in file.functions()],
        "added": _findings(after, file.added),
        "worsened": [fields | {"weight_before": old.weight} for fields, old in worsened],
        "fixed": _findings(before, file.fixed),
        "suppressions": [
            {"line": it.line, "text": it.text}
            | ({"cell": it.cell} if it.cell else {})
            | {"hides": [{"rule": each.rule, "severity": each.severity} for each in it.hides]}
            for it in file.suppressions
        ],
    }


def _function_change(before: FunctionScore | None, after: FunctionScore | None) -> Json:
    place = next(_fields(it, ("name", "line")) for it in (after, before) if it)
    return place | {"before": before and before.score, "after": after and after.score}


def _findings(scored: Scored | None, findings: Sequence[Finding]) -> list[Json]:
    if scored is None:
        return []
    return [_fields(finding, _FINDING) | {"flow": _flow(scored, finding)} for finding in findings]


def _flow(scored: Scored, finding: Finding) -> list[Json]:
    return [vars(step) | {"path": scored.path_of(step)} for step in finding.flow]


def _fields(item: Finding | FunctionScore, names: Sequence[str]) -> Json:
    cell = cell_of(item)
    return {name: getattr(item, name) for name in names} | ({"cell": cell} if cell else {})
