"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from burnish.project.scored import CellFinding, Scored
from burnish.quality.model.finding import WEIGHTS, Finding
from burnish.reports.summary import from_folder
from burnish.wording import printable

_LEVELS = {"critical": "error", "high": "error", "medium": "warning"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Sequence[Scored]) -> str:
    """The worst first, since GitHub shows only the first few of each level."""
    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    weighed = [pair for scored in results for pair in _annotations(scored, checkout)]
    return "".join(line for _, line in sorted(weighed, key=lambda pair: -pair[0]))


def _annotations(scored: Scored, checkout: Path) -> Iterator[tuple[float, str]]:
    file = from_folder(scored.path, checkout).as_posix()
    if error := scored.report.error:
        yield float("inf"), _command("error", {"file": file, "title": "Not judged"}, error)
    for finding in scored.report.findings:
        title = f"{finding.rule} ({finding.severity} {finding.dimension})"
        properties = {"file": file, **_range(finding), "title": title}
        level = _LEVELS.get(finding.severity, "notice")
        yield WEIGHTS[finding.severity], _command(level, properties, finding.message)


def _range(finding: Finding) -> dict[str, object]:
    if isinstance(finding, CellFinding):
        return {"line": finding.file_line}
    lines: dict[str, object] = {"line": finding.line, "endLine": finding.end_line}
    if finding.end_line != finding.line:
        return lines  # GitHub takes columns only within one line.
    return lines | {"col": finding.column, "endColumn": finding.end_column}


def _command(level: str, properties: dict[str, object], message: str) -> str:
    pairs = ",".join(f"{key}={str(v).translate(_IN_PROPERTY)}" for key, v in properties.items())
    return printable(f"::{level} {pairs}::{message.translate(_IN_MESSAGE)}") + "\n"
