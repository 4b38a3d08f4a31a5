"""The report for other programs. Its fields are a promise."""

import json
from collections.abc import Sequence
from typing import Any

from burnish.project.scored import Scored, cell_of
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report

_FUNCTION = ("name", "line", "score")
_RANGE = ("line", "column", "end_line", "end_column")
_FINDING = ("rule", "dimension", "severity", "cwe", *_RANGE, "message")


def render(results: Sequence[Scored]) -> str:
    """One line of ASCII, so that each round of `--watch` is a line."""
    return json.dumps({"files": [_file(scored.report) for scored in results]}) + "\n"


def _file(report: Report) -> dict[str, Any]:
    return {
        "path": report.path,
        "error": report.error,
        "partial": report.partial,
        "score": report.score,
        "penalty": report.penalty,
        "reward": None if report.reward is None else round(report.reward, 4),
        "dimensions": report.dimensions,
        "functions": [_fields(function, _FUNCTION) for function in report.functions],
        "findings": [_fields(finding, _FINDING) for finding in report.findings],
    }


def _fields(item: Finding | FunctionScore, names: Sequence[str]) -> dict[str, Any]:
    cell = cell_of(item)
    return {name: getattr(item, name) for name in names} | ({"cell": cell} if cell else {})
