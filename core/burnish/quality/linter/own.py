"""Burnish's own checks, as findings."""

from burnish.quality.linter.checks import CheckCache, run_checks
from burnish.quality.linter.hit import Hit
from burnish.quality.model.finding import Edit, Finding, Fix
from burnish.quality.model.options import Options
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import Source


def own_findings(
    module: ParsedModule, options: Options, cache: CheckCache | None, *, whole_file: bool
) -> list[Finding]:
    """Run the checks. With a cache, only the functions that changed are analysed again."""
    hits = run_checks(
        module.tree,
        module.source.lines,
        options.thresholds,
        cache,
        whole_file=whole_file,
        waivers=options.suppressions,
    )
    return [_finding(hit, module.source) for hit in hits]


def _finding(hit: Hit, source: Source) -> Finding:
    def span(line: int, start: int, end_line: int, end: int) -> tuple[int, int, int, int]:
        return line, source.column(line, start), end_line, source.column(end_line, end)

    rule = all_rules()[hit.rule]
    edits = tuple(
        Edit(*span(edit.line, edit.column, edit.end_line, edit.end_column), edit.text)
        for edit in hit.edits
    )
    fix = Fix(hit.fix_title, edits, hit.fix_is_safe) if edits else None
    where = span(hit.line, hit.column, hit.end_line, hit.end_column)
    severity = hit.severity or rule.severity
    return Finding(rule.id, rule.dimension, severity, rule.cwe, *where, hit.message, fix)
