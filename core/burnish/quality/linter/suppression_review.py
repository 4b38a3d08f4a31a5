"""What each suppression hides, and a finding for each that is misspelt or hides nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from burnish.quality.linter.directives import EVERY_RULE, Directive, directives_in
from burnish.quality.linter.relevance import as_configured
from burnish.quality.linter.suppressions import (
    WHOLE_FILE,
    comments_of,
    may_suppress,
    placed_directives,
    reach,
)
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.model.report import Suppression
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.rules.maintainability.comments import UNUSED_SUPPRESSION
from burnish.quality.syntax.parsing import ParsedModule
from burnish.spelling import did_you_mean, nearest

# Shaped as a directive is, and not as a sentence that starts with the word.
_ATTEMPT = re.compile(r"#\s*burnish[\s:-]+[\w-]+\s*(?:[\[=(]|$)")
# A `noqa` may name the rules of any tool, so only a near miss of one of ours is a slip.
_LIKENESS_OF_A_SLIP = 0.9


def review_suppressions(
    module: ParsedModule, found: list[Finding], kept: list[Finding], options: Options
) -> tuple[list[Suppression], list[Finding]]:
    """A module's suppressions, and `kept` with the findings about them.

    `found` is what the analyzers saw, and `kept` what the suppressions left of that.
    """
    if not may_suppress(module.source.text):
        return [], kept
    comments, continued = comments_of(module.source)
    hidden = _hidden_by_line(module, found, kept, continued)
    suppressions, faults = [], list(_malformed(comments))
    for directive, line, covers in placed_directives(module, comments):
        rules = directive.rules | {rule for rule, _ in directive.numbered}
        near = dict.fromkeys(finding for each in covers for finding in hidden.get(each, ()))
        hides = [it for it in near if not rules.isdisjoint((it.rule, EVERY_RULE))]
        if rules:
            suppressions.append(Suppression(line, directive.text, hides))
        idle = rules - options.ignore - {it.rule for it in hides}
        faults += ((line, message) for message in _faults(directive, idle, bool(hides)))
    added = [_finding(module, line, comments[line], message) for line, message in faults]
    findings = kept + as_configured(added, options)
    return suppressions, sorted(findings, key=lambda it: (it.line, it.column, it.rule))


def _hidden_by_line(
    module: ParsedModule, found: list[Finding], kept: list[Finding], continued: set[int]
) -> dict[int, list[Finding]]:
    """Without their words and fixes, which may quote a secret."""
    shown = set(map(id, kept))
    hidden = defaultdict(list)
    for finding in found:
        if id(finding) not in shown:
            bare = replace(finding, message="", fix=None, flow=())
            for line in (WHOLE_FILE, *reach(finding, module.statement_lines, continued)):
                hidden[line].append(bare)
    return hidden


def _malformed(comments: dict[int, str]) -> Iterator[tuple[int, str]]:
    for line, comment in comments.items():
        if _ATTEMPT.search(comment) and not any(it.is_burnishs for it in directives_in(comment)):
            yield line, "This comment silences nothing. Write `# burnish: ignore[RULE]`."


def _faults(directive: Directive, idle: frozenset[str], is_used: bool) -> Iterator[str]:
    """Another tool's comment that hides nothing here may still be needed there."""
    for name in directive.unknown:
        if directive.is_burnishs:
            yield f"This names a rule that does not exist.{did_you_mean(name, all_rules())}"
        elif "-" in name and (meant := nearest(name, all_rules(), _LIKENESS_OF_A_SLIP)):
            yield f"This names a rule that does not exist. Did you mean {meant!r}?"
    if not directive.is_burnishs:
        return
    for rule in sorted(idle - {EVERY_RULE}):
        yield f"There is no `{rule}` finding here to silence."
    if EVERY_RULE in idle and not is_used:
        yield "There is no finding here to silence."


def _finding(module: ParsedModule, line: int, comment: str, message: str) -> Finding:
    rule, end = UNUSED_SUPPRESSION, len(module.source.lines[line - 1]) + 1
    where = (line, end - len(comment), line, end)
    return Finding(rule.id, rule.dimension, rule.severity, rule.cwe, *where, message)
