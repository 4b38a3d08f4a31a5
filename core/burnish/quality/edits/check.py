"""The one check that every edit passes before it is offered, whoever wrote it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from burnish.quality.edits.comparing import is_added, paired
from burnish.quality.edits.interface import added_elsewhere, changed_signature
from burnish.quality.edits.proposal import CheckedEdit, Proposal, Rejection
from burnish.quality.edits.subject import Subject
from burnish.quality.fixes.applying import apply_edits, compatible_edits
from burnish.quality.model.figures import penalty
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import STRING_OR_COMMENT, Source


def check_edit(subject: Subject, proposal: Proposal, *more: Proposal) -> CheckedEdit | Rejection:
    """The file parses and is better; no comment is lost; no finding or unresolved name is added,
    here or in a file that imports it; and public signatures stand. `more` are made with it."""
    if subject.module is None or subject.report.error:
        return Rejection("is in a file that cannot be judged")
    every = (proposal, *more)
    edits = compatible_edits(it.fix for it in every) if more else proposal.fix.edits
    after = subject.edited(apply_edits(subject.text, edits))
    if after.module is None:
        return Rejection("does not parse")
    if fault := next(_faults_of_form(subject.module, after.module, every), None):
        return Rejection(fault)
    if after.report.error:
        return Rejection(f"cannot be judged: {after.report.error}")
    lines = subject.module.source.lines, after.module.source.lines
    pairs = list(paired(subject.places, after.places, lines))
    if added := next((new for old, new in pairs if new and is_added(old, new)), None):
        return Rejection(f"adds {added.rule}: {added.message}")
    gone = {(old.rule, old.line, old.column) for old, new in pairs if old and not new}
    gains = [_gain(subject.report, after.report, it, gone) for it in every]
    scores = next((it for it in gains if isinstance(it, Rejection)), gains[0])
    if isinstance(scores, Rejection):
        return scores
    for path, finding in added_elsewhere(subject, after):
        return Rejection(f"adds {finding.rule} to {path}: {finding.message}")
    eased = tuple(old for old, new in pairs if old and (not new or new.weight < old.weight))
    return CheckedEdit(proposal, after, all(subject.is_safe(it.fix) for it in every), eased, scores)


def _faults_of_form(
    old: ParsedModule, new: ParsedModule, proposals: Iterable[Proposal]
) -> Iterator[str]:
    if name := changed_signature(old.tree, new.tree):
        yield f"changes the signature of `{name}`"
    fixed = (it.finding for it in proposals if it.finding)
    if _comments(old.source, fixed) - _comments(new.source, ()):
        yield "loses a comment"


def _comments(source: Source, findings: Iterable[Finding]) -> Counter[str]:
    """Less those that a finding is about, with the rest of their paragraph."""
    found = {it.start(): it[0] for it in STRING_OR_COMMENT.finditer(source.text) if it[0][0] == "#"}
    by_line = {source.position(at)[0]: text for at, text in found.items()}
    for finding in findings:
        own = by_line.get(finding.line, "")
        if own and finding.column > len(source.lines[finding.line - 1]) - len(own):
            del by_line[finding.line]
            for step in (-1, 1):
                line = finding.line + step
                while line in by_line and source.lines[line - 1].lstrip() == by_line[line]:
                    del by_line[line]
                    line += step
    return Counter(text.rstrip() for text in by_line.values())


def _gain(
    before: Report, after: Report, proposal: Proposal, gone: set[tuple[str, int, int]]
) -> tuple[int, int] | Rejection:
    function, finding = proposal.function, proposal.finding
    if function is None:
        if finding is None or (finding.rule, finding.line, finding.column) not in gone:
            return Rejection("leaves the finding")
        return before.score or 0, after.score or 0
    # A name can come twice, as a property's getter and setter do.
    rank = sum(it.name == function.name and it.line < function.line for it in before.functions)
    old, new = ([it for it in r.functions if it.name == function.name] for r in (before, after))
    if len(new) != len(old) or rank >= len(old):
        return Rejection(f"removes `{function.name}`")
    is_lighter = _penalty_of(new[rank], after) < _penalty_of(old[rank], before)
    if not is_lighter or penalty(after.findings) >= penalty(before.findings):
        return Rejection("does not lower the penalty")
    return old[rank].score, new[rank].score


def _penalty_of(function: FunctionScore, report: Report) -> float:
    return penalty(
        it for it in report.findings if function.first_line <= it.line <= function.end_line
    )
