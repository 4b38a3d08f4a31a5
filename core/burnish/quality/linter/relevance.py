"""Which findings apply, given the kind of file, its broken lines and the user's settings."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from burnish.index import api
from burnish.index.project import IndexView
from burnish.quality.model.finding import Finding
from burnish.quality.model.naming import is_test_file
from burnish.quality.model.options import Options
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.rules.reliability.exceptions import BROKEN_LOGGING
from burnish.quality.rules.reliability.names import UNDEFINED_NAME
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.recovery import Recovered
from burnish.quality.syntax.source import NAME

_REEXPORTS = re.compile(r"(?:__init__|conftest|_?compat)\.pyi?")
_RUNS_ONCE = re.compile(r"(?:^|/)(?:migrations|alembic|revisions|scripts|cli|management/commands)/")
_NOT_DEPLOYED = re.compile(r"(?:^|[/_])(?:dev|development|local|ci|testing)[/_.]")
_QUOTED = re.compile(r"`([^`]*)`")
_NOTEBOOK_NAMES = ("`display`", "`In`", "`Out`")


def for_file(findings: Iterable[Finding], path: str, module: ParsedModule) -> list[Finding]:
    """Without what is normal in tests, in a package's `__init__.py`, or in a notebook."""
    name = PurePosixPath(path.replace("\\", "/")).name
    kept = list(findings)
    if is_test_file(path):
        kept = [_in_a_test(finding) for finding in kept if all_rules()[finding.rule].in_tests]
    if lowered := _lesser_dimensions(path):
        kept = [_lowered(it) if it.dimension in lowered else it for it in kept]
    if _REEXPORTS.fullmatch(name):
        kept = [finding for finding in kept if not _normal_in_reexports(finding)]
    if name.endswith(".ipynb"):
        kept = [finding for finding in kept if not _normal_in_a_notebook(finding, module)]
    return kept


def in_project(findings: Iterable[Finding], view: IndexView) -> list[Finding]:
    """Without those of ruff's that the rest of the project explains."""

    def is_explained(finding: Finding) -> bool:
        if finding.rule == BROKEN_LOGGING.id and finding.message.startswith("Too many"):
            return view.ask(api.has_own_logger)
        names = _QUOTED.findall(finding.message) if finding.rule == UNDEFINED_NAME.id else []
        return bool(names) and view.ask(api.is_injected, names[0])

    return [finding for finding in findings if not is_explained(finding)]


def _lesser_dimensions(path: str) -> set[str]:
    """Speed matters little in what is run by hand, and security in what is never deployed."""
    lesser = {"performance"} if _RUNS_ONCE.search(path) else set()
    is_for_development = _NOT_DEPLOYED.search(path) and ("settings" in path or "config" in path)
    return lesser | {"security"} if is_for_development else lesser


def _in_a_test(finding: Finding) -> Finding:
    return finding if all_rules()[finding.rule].breaks_tests else _lowered(finding)


def _lowered(finding: Finding) -> Finding:
    return finding if finding.severity == "info" else replace(finding, severity="low")


def _normal_in_reexports(finding: Finding) -> bool:
    """A package's `__all__` may name its submodules without importing them."""
    return not all_rules()[finding.rule].in_reexports or "in `__all__`" in finding.message


def _normal_in_a_notebook(finding: Finding, module: ParsedModule) -> bool:
    if finding.rule == UNDEFINED_NAME.id:
        return finding.message.endswith(_NOTEBOOK_NAMES)
    # A cell shows the value of its last expression, may await, and may define a name again.
    return not all_rules()[finding.rule].in_cells and not any(
        function.node.lineno < finding.line <= function.last_line for function in module.functions
    )


def away_from_damage(findings: Iterable[Finding], recovered: Recovered) -> list[Finding]:
    """Without the findings that may stem from the masking of broken lines."""
    damaged = set(recovered.masked)
    for function in recovered.module.functions:
        lines = range(function.first_line, function.last_line + 1)
        if not recovered.masked.isdisjoint(lines):
            damaged.update(lines)

    def stands(finding: Finding) -> bool:
        if finding.line in recovered.masked:
            return False
        rule = all_rules()[finding.rule]
        if rule.about_a_name or rule.needs_whole == "function":
            quoted = NAME.findall(" ".join(_QUOTED.findall(finding.message)))
            if not recovered.names.isdisjoint(quoted):
                return False
        return not (rule.needs_whole in ("block", "function") and finding.line in damaged)

    return list(filter(stands, findings))


def as_configured(findings: Iterable[Finding], options: Options) -> list[Finding]:
    """Without the rules that the user turned off, and with the severities that the user chose."""
    severities = dict(options.severities)
    return [
        replace(finding, severity=severities[finding.rule])
        if finding.rule in severities
        else finding
        for finding in findings
        if finding.rule not in options.ignore
    ]
