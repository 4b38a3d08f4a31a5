"""ty, for the type errors that one file and the standard library are enough to prove."""

from typing import Any

from ty import find_ty_bin

from burnish.quality.model.finding import Finding
from burnish.quality.rules.catalogue import find_rule, ty_codes
from burnish.quality.semantic.site import Site
from burnish.quality.syntax.budget import check_budget
from burnish.quality.syntax.parsing import AnalyzerError, ParsedModule
from burnish.quality.tools.diagnostics import DISARMED_DECORATOR, to_finding
from burnish.quality.tools.process import WORKSPACE, Diagnostic, Tool
from burnish.quality.tools.ty_review import is_certain

_DEPENDS_ON_THE_MACHINE = ("other Python versions", "other platforms")


def _options() -> dict[str, Any]:
    rules = {"all": "ignore"} | dict.fromkeys(ty_codes(), "error")
    return {"configurationFile": str(WORKSPACE / "ty.toml"), "configuration": {"rules": rules}}


TY = Tool("ty", find_ty_bin, _options, copies=1)


def read_ty(diagnostics: list[Diagnostic], module: ParsedModule) -> list[Finding]:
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
            if is_certain(code, Site(finding, module)):
                findings.append(finding)
    return findings
