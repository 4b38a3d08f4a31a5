"""A code quality report, which GitLab shows on a merge request."""

import json
from collections.abc import Sequence

from burnish.project.change import ChangeReport
from burnish.project.scored import CellFinding, Scored
from burnish.reports.fingerprints import fingerprints
from burnish.reports.summary import from_repository

_LEVELS = {"info": "info", "low": "minor", "medium": "major", "high": "critical"}


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """One line of ASCII."""
    prints = fingerprints(results, change)
    issues = [
        {
            "description": it.message,
            "check_name": it.rule,
            "fingerprint": prints[scored.report.path, it],
            "severity": _LEVELS.get(it.severity, "blocker"),
            "location": {
                "path": from_repository(scored.path).as_posix(),
                "lines": {"begin": it.file_line if isinstance(it, CellFinding) else it.line},
            },
        }
        for scored in results
        for it in scored.report.findings
    ]
    return json.dumps(issues) + "\n"
