"""Ruff, with the checks that the catalogue names."""

import builtins
import re
import sys
from dataclasses import replace
from typing import Any, NamedTuple

from ruff import find_ruff_bin  # type: ignore[import-untyped]  # it ships no types

from burnish.quality.fixes.facts import NameUses
from burnish.quality.fixes.safety import judged_fix
from burnish.quality.model.finding import Edit, Finding, Fix
from burnish.quality.rules.catalogue import find_rule, ruff_codes, superseded_codes
from burnish.quality.semantic.site import Site
from burnish.quality.syntax.budget import check_budget
from burnish.quality.syntax.parsing import AnalyzerError, ParsedModule
from burnish.quality.syntax.source import Source
from burnish.quality.tools.diagnostics import span, to_finding
from burnish.quality.tools.process import Diagnostic, Tool
from burnish.quality.tools.ruff_review import as_blocks, review
from burnish.reading import MEGABYTE

# Python's parser lets these through, and its compiler refuses them.
_COMPILE_ERRORS = frozenset(
    (
        *("F404", "F406", "F407", "F621", "F622", "F701", "F702", "F704", "F706", "F707"),
        *("PLE0115", "PLE0117", "PLE0118", "PLE1700"),
    )
)
# Hiding `id`, `type` or `format` is common and harmless; these are called in most functions.
_COMMON_BUILTINS = frozenset(
    {"all", "any", "dict", "float", "int", "len", "list", "max", "min", "open", "print", "range"}
    | {"set", "sorted", "str", "sum", "tuple", "zip"}
)
_AWAIT_OUTSIDE_FUNCTION = re.compile(r"`(await|async \w+)`|asynchronous comprehension")
_ADDED_IN = re.compile(r"syntax was added in Python (\d+)\.(\d+)")
_BUILTINS_AFTER_TARGET = ("ImportCycleError", "frozendict", "sentinel")
# Ruff would have the user change settings that Burnish does not read.
_TARGET_ADVICE = ". Consider specifying `requires-python"


class Linted(NamedTuple):
    """What ruff saw. `fault` is the line and text of the first syntax error."""

    findings: list[Finding]
    fault: tuple[int, str] | None


def _options() -> dict[str, Any]:
    # Radon counts complexity; ruff's code for it is only another name for the rule.
    codes = set(ruff_codes()) - {"C901"}
    lint = {
        "select": sorted(codes | _COMPILE_ERRORS),
        "preview": True,
        "explicit-preview-rules": True,
        "flake8-builtins": {"ignorelist": sorted(set(dir(builtins)) - _COMMON_BUILTINS)},
    }
    provided = ["WindowsError", "reveal_type", "__IPYTHON__", "get_ipython", "__path__"]
    provided += [name for name in _BUILTINS_AFTER_TARGET if hasattr(builtins, name)]
    configuration = {
        # The same on every Python, as it changes rules: for 3.15, `open` needs no encoding.
        "target-version": "py314",
        "builtins": provided,
        "lint": lint,
        "output-prefer-rule-codes": True,
    }
    return {"settings": {"configurationPreference": "editorOnly", "configuration": configuration}}


RUFF = Tool("ruff", find_ruff_bin, _options, copies=2, max_memory=300 * MEGABYTE)


def read_ruff(
    diagnostics: list[Diagnostic],
    texts: tuple[Source, str],
    module: ParsedModule,
    unparsed: frozenset[int],
    *,
    waivers: bool,
) -> Linted:
    """Ruff's findings. `texts` are the source, and the altered copy of it that ruff was shown.

    `module` holds all of the source but the `unparsed` lines. The checks that Burnish does better
    itself count only on those lines.
    """
    findings: list[Finding] = []
    faults: list[tuple[int, str]] = []
    facts = NameUses(module)
    for diagnostic in diagnostics:
        check_budget()
        code, line = diagnostic.get("code") or "", span(diagnostic["range"])[0]
        message = diagnostic["message"].partition("\n")[0].partition(_TARGET_ADVICE)[0]
        if code in _COMPILE_ERRORS or code == "invalid-syntax":
            if _is_fault(message):
                faults.append((line, message))
        elif (rule := find_rule(code)) is None:
            # Ruff falls back on its defaults without a word, and would call a weak file clean.
            raise AnalyzerError(
                f"ruff ignored its settings and reported {code}. Reinstall Burnish."
            )
        elif code not in superseded_codes() or line in unparsed:
            finding = to_finding(rule, diagnostic | {"message": message}, _fix(diagnostic, *texts))
            site = Site(finding, module, waivers)
            if line in unparsed:
                findings.append(replace(finding, fix=None))
            elif reviewed := review(code, site, facts):
                fix = reviewed.fix and judged_fix(code, site, facts)
                findings.append(replace(reviewed, fix=fix))
    return Linted(as_blocks(findings, texts[0]), min(faults, default=None))


def _is_fault(message: str) -> bool:
    if added := _ADDED_IN.search(message):
        return sys.version_info < (int(added[1]), int(added[2]))
    # A notebook may await at its top level, so that has a rule of its own.
    return not _AWAIT_OUTSIDE_FUNCTION.search(message)


def _fix(diagnostic: Diagnostic, source: Source, shown: str) -> Fix | None:
    data = diagnostic.get("data") or {}
    edits = tuple(Edit(*span(edit["range"]), edit["newText"]) for edit in data.get("edits", ()))
    for edit in edits:
        start = source.offset(edit.line, edit.column)
        end = source.offset(edit.end_line, edit.end_column)
        if edit.text and shown[start:end] != source.text[start:end]:
            # The new text may repeat a suppression or a keyword as ruff saw it, misspelt.
            return None
    return Fix(data["title"], edits) if edits else None
