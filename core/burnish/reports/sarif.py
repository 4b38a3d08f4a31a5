"""SARIF 2.1.0, for code scanning services."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from burnish import __version__
from burnish.project.change import ChangeReport
from burnish.project.content import is_notebook
from burnish.project.scored import CellFinding, Scored
from burnish.quality.model.finding import Finding, Step
from burnish.quality.model.rule import Rule
from burnish.quality.rules.catalogue import all_rules
from burnish.reports.fingerprints import fingerprints
from burnish.reports.summary import from_repository

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning"}
# GitHub turns these back into the same words.
_RISKS = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0", "info": "1.0"}


def render(results: Sequence[Scored], change: ChangeReport | None = None) -> str:
    """One run. A file that could not be judged is a notification, and makes it unsuccessful."""
    found = [(scored, finding) for scored in results for finding in scored.report.findings]
    used = {rule: index for index, rule in enumerate(sorted({f.rule for _, f in found}))}
    faults = [
        {"level": "error", "message": {"text": error}, "locations": [_location(scored, None)]}
        for scored in results
        if (error := scored.report.error)
    ]
    prints = fingerprints(results, change)
    rules = [_rule(all_rules()[rule]) for rule in used]
    run = {
        "tool": {"driver": {"name": "Burnish", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not faults, "toolExecutionNotifications": faults}],
        "results": [
            _result(scored, it, used[it.rule], prints[scored.report.path, it])
            for scored, it in found
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    tags = [rule.dimension, *([f"external/cwe/cwe-{rule.cwe}"] if rule.cwe else [])]
    risk = {"security-severity": _RISKS[rule.severity]} if rule.dimension == "security" else {}
    examples = f"Weak:\n\n````python\n{rule.bad}\n````\n\nBetter:\n\n````python\n{rule.good}\n````"
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.what},
        "fullDescription": {"text": rule.why},
        "help": {"text": rule.why, "markdown": f"{rule.why}\n\n{examples}"},
        "defaultConfiguration": {"level": _LEVELS.get(rule.severity, "note")},
        "properties": {"tags": tags, **risk},
    }


def _result(scored: Scored, finding: Finding, rule_index: int, fingerprint: str) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS.get(finding.severity, "note"),
        "message": _message(finding.message),
        "locations": [_location(scored, finding)],
        **_flow(scored, finding),
        "partialFingerprints": {"burnish/v1": fingerprint},
        "properties": {
            "dimension": finding.dimension,
            "severity": finding.severity,
            "weight": finding.weight,
        },
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a message as a link."""
    return {"text": text.replace("](", "\\](")}


def _flow(scored: Scored, finding: Finding) -> dict[str, Any]:
    if not finding.flow:
        return {}
    steps = [_step(scored, step) for step in finding.flow]
    return {
        "codeFlows": [{"threadFlows": [{"locations": [{"location": step} for step in steps]}]}],
        "relatedLocations": [{"id": number, **step} for number, step in enumerate(steps, 1)],
    }


def _step(scored: Scored, step: Step) -> dict[str, Any]:
    """In a notebook, a step's line is not one of the file's."""
    path = Path(scored.path_of(step))
    region = {} if is_notebook(path) else {"region": {"startLine": step.line}}
    return {"physicalLocation": _artifact(path) | region, "message": _message(step.message)}


def _artifact(file: Path) -> dict[str, Any]:
    path = from_repository(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {"artifactLocation": {"uri": uri}}


def _location(scored: Scored, finding: Finding | None) -> dict[str, Any]:
    physical = _artifact(scored.path)
    if isinstance(finding, CellFinding):
        physical["region"] = {"startLine": finding.file_line}
    elif finding:
        physical["region"] = {
            "startLine": finding.line,
            "startColumn": finding.column,
            "endLine": finding.end_line,
            "endColumn": finding.end_column,
        }
    return {"physicalLocation": physical}
