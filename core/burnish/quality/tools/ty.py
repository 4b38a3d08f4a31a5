"""ty, for the type errors that one file and the standard library are enough to prove."""

import ast
import re
from dataclasses import replace
from typing import Any

from ty import find_ty_bin

from burnish.quality.model.finding import Finding
from burnish.quality.rules.catalogue import find_rule, ty_codes
from burnish.quality.rules.reliability.none import NONE
from burnish.quality.rules.reliability.typing_errors import MISSING_RETURN, WRONG_TYPE
from burnish.quality.semantic.site import Site
from burnish.quality.syntax.budget import check_budget
from burnish.quality.syntax.parsing import AnalyzerError, ParsedModule
from burnish.quality.tools.diagnostics import DISARMED_DECORATOR, to_finding
from burnish.quality.tools.process import WORKSPACE, Diagnostic, Tool
from burnish.quality.tools.ty_review import is_always_none, is_certain, rests_on_an_annotation

_OF_A_VALUE = ("missing-attribute", "not-subscriptable", "not-iterable")
_OF_NONE = re.compile(r"(?:type|and) `None`")
_DEPENDS_ON_THE_MACHINE = ("other Python versions", "other platforms")


def _options() -> dict[str, Any]:
    rules = {"all": "ignore"} | dict.fromkeys(ty_codes(), "error")
    return {"configurationFile": str(WORKSPACE / "ty.toml"), "configuration": {"rules": rules}}


TY = Tool("ty", find_ty_bin, _options, copies=1)


def read_ty(
    diagnostics: list[Diagnostic], module: ParsedModule, *, in_project: bool
) -> list[Finding]:
    """The findings among ty's diagnostics."""
    findings: list[Finding] = []
    for diagnostic in diagnostics:
        check_budget()
        code, message = diagnostic.get("code") or "", diagnostic["message"]
        if code == "panic":
            raise AnalyzerError("the analyzer ty failed on this file. Exclude the file.")
        if any(phrase in message for phrase in (*_DEPENDS_ON_THE_MACHINE, DISARMED_DECORATOR)):
            continue
        if code in ty_codes() and (rule := find_rule(code)):
            finding = to_finding(rule, diagnostic)
            if is_certain(code, site := Site(finding, module)):
                is_doubtful = in_project and code in _OF_A_VALUE and rests_on_an_annotation(site)
                findings.append(replace(finding, severity="low") if is_doubtful else finding)
    return _with_none_once(findings, module)


def _with_none_once(findings: list[Finding], module: ParsedModule) -> list[Finding]:
    """A value that may be None is one possible fault, however often its function uses it."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        if finding.rule in (WRONG_TYPE.id, MISSING_RETURN.id) or not _OF_NONE.search(
            finding.message
        ):
            kept[finding] = finding
            continue
        site = Site(finding, module)
        subject = next((it.id for it in ast.walk(site.node) if isinstance(it, ast.Name)), "")
        weaker = replace(finding, rule=NONE.id, severity=NONE.severity, cwe=NONE.cwe)
        kept.setdefault((site.function, subject), finding if is_always_none(site) else weaker)
    return list(kept.values())
