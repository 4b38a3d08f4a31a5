"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from burnish.project.change import ChangeReport
from burnish.project.scored import CellFinding, Scored
from burnish.quality.model.finding import Finding
from burnish.reports.change_wording import describe_suppression
from burnish.reports.summary import from_folder
from burnish.wording import printable

_LEVELS = {"critical": "error", "high": "error", "medium": "warning"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """The worst first, since GitHub shows only the first few of each level."""
    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    weighed = [pair for scored in results for pair in _annotations(scored, checkout)]
    weighed += _suppressions(change, checkout) if change else ()
    return "".join(line for _, line in sorted(weighed, key=lambda pair: -pair[0]))


def _annotations(scored: Scored, checkout: Path) -> Iterator[tuple[float, str]]:
    file = from_folder(scored.path, checkout).as_posix()
    if error := scored.report.error:
        yield float("inf"), _command("error", {"file": file, "title": "Not judged"}, error)
    for finding in scored.report.findings:
        title = f"{finding.rule} ({finding.severity} {finding.dimension})"
        properties = {"file": file, **_range(finding), "title": title}
        level = _LEVELS.get(finding.severity, "notice")
        yield finding.weight, _command(level, properties, finding.message)


def _suppressions(change: ChangeReport, checkout: Path) -> Iterator[tuple[float, str]]:
    for file in change.files:
        path = from_folder(Path(file.path), checkout).as_posix()
        for added in file.suppressions:
            where: dict[str, object] = {"file": path} | ({} if added.cell else {"line": added.line})
            line = _command("notice", where | {"title": "Suppression"}, describe_suppression(added))
            yield sum(finding.weight for finding in added.hides), line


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
