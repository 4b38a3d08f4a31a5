"""The one check that every edit passes before it is offered, whoever wrote it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from burnish.quality.edits.comparing import Pair, is_added, paired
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
    lines = subject.module.source.lines, after.module.source.lines
    pairs = list(paired(subject.places, after.places, lines))
    if fault := next(_faults_of_effect(subject, after, every, pairs), None):
        return Rejection(fault)
    is_safe = all(subject.is_safe(it.fix) for it in every)
    scores = _scores(subject.report, after.report, proposal.function)
    return CheckedEdit(proposal, after, is_safe, _eased(pairs), scores)


def _faults_of_effect(
    before: Subject, after: Subject, proposals: Iterable[Proposal], pairs: list[Pair]
) -> Iterator[str]:
    """The cheapest to find come first."""
    if after.report.error:
        yield f"cannot be judged: {after.report.error}"
    yield from (
        f"adds {new.rule}: {new.message}" for old, new in pairs if new and is_added(old, new)
    )
    gone = {_place(old) for old, new in pairs if not new}
    for proposal in proposals:
        if proposal.function:
            yield from _faults_of_a_rewrite(before.report, after.report, proposal.function)
        elif _place(proposal.finding) not in gone:
            yield "leaves the finding"
    for path, finding in added_elsewhere(before, after):
        yield f"adds {finding.rule} to {path}: {finding.message}"


def _place(finding: Finding | None) -> object:
    return finding and (finding.rule, finding.line, finding.column)


def _eased(pairs: list[Pair]) -> tuple[Finding, ...]:
    return tuple(old for old, new in pairs if old and (not new or new.weight < old.weight))


def _faults_of_form(
    old: ParsedModule, new: ParsedModule, proposals: Iterable[Proposal]
) -> Iterator[str]:
    if name := changed_signature(old.tree, new.tree):
        yield f"changes the signature of `{name}`"
    fixed = (it.finding for it in proposals if it.finding)
    kept = _comments(new.source, ())
    lost = _comments(old.source, fixed) - kept
    # When the copies of a block become one, so do those of its comments.
    if lost.keys() - kept if any(it.kind == "refactor.share" for it in proposals) else lost:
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


def _faults_of_a_rewrite(before: Report, after: Report, function: FunctionScore) -> Iterator[str]:
    if (now := _same_function(before, after, function)) is None:
        yield f"removes `{function.name}`"
        return
    is_lighter = _penalty_of(now, after) < _penalty_of(function, before)
    if not is_lighter or penalty(after.findings) >= penalty(before.findings):
        yield "does not lower the penalty"


def _same_function(before: Report, after: Report, function: FunctionScore) -> FunctionScore | None:
    """A name can come twice, as a property's getter and setter do."""
    old, new = ([it for it in r.functions if it.name == function.name] for r in (before, after))
    rank = sum(it.line < function.line for it in old)
    return new[rank] if rank < len(new) == len(old) else None


def _scores(before: Report, after: Report, function: FunctionScore | None) -> tuple[int, int]:
    if function and (now := _same_function(before, after, function)):
        return function.score, now.score
    return before.score or 0, after.score or 0


def _penalty_of(function: FunctionScore, report: Report) -> float:
    return penalty(
        it for it in report.findings if function.first_line <= it.line <= function.end_line
    )
