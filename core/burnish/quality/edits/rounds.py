"""As many of a file's edits as can be made at once."""

from collections.abc import Callable, Sequence

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal
from burnish.quality.edits.rule_fixes import rule_fixes
from burnish.quality.edits.sources import SOURCES, checked_edits
from burnish.quality.edits.subject import Subject
from burnish.quality.fixes.applying import EditSet
from burnish.quality.model.finding import Finding, worst_first

# Each check reads the whole file, so a very long one gets few refactorings in a round.
MAX_CHARACTERS_CHECKED = 4_000_000


def one_round(
    subject: Subject, is_wanted: Callable[[Proposal], bool], *, refactor: bool = True
) -> list[Proposal]:
    """Edits that do not touch, at most one for a finding, which pass the check together."""
    if subject.report.error:
        return []
    findings = worst_first(subject.report.findings)
    chosen = _passing(subject, _first_fixes(subject, findings, is_wanted))
    taken, done, count = EditSet(), {it.finding for it in chosen}, len(chosen)
    for proposal in chosen:
        taken.add(proposal.fix)
    checks = iter(range(MAX_CHARACTERS_CHECKED // (len(subject.text) + 1), 0, -1))

    def is_worth_a_check(proposal: Proposal) -> bool:
        return is_wanted(proposal) and taken.fits(proposal.fix) and bool(next(checks, 0))

    sources = SOURCES if refactor else (rule_fixes,)
    for finding in (it for it in findings if it not in done):
        if edit := next(checked_edits(subject, finding, is_worth_a_check, sources), None):
            taken.add(edit.proposal.fix)
            chosen.append(edit.proposal)
            done.update(edit.eased)
    return chosen if len(chosen) in (1, count) else _passing(subject, chosen)


def _first_fixes(
    subject: Subject, findings: list[Finding], is_wanted: Callable[[Proposal], bool]
) -> list[Proposal]:
    """A rule's first fix seldom fails, and there may be thousands, so they are checked as one."""
    allowed = (it for it in findings if it.rule not in subject.context.style.unfixable)
    first, taken = (
        (next(filter(is_wanted, rule_fixes(subject, it)), None) for it in allowed),
        EditSet(),
    )
    return [it for it in first if it and taken.add(it.fix)]


def _passing(subject: Subject, proposals: Sequence[Proposal]) -> list[Proposal]:
    if not proposals or isinstance(check_edit(subject, *proposals), CheckedEdit):
        return list(proposals)
    if not (half := len(proposals) // 2):
        return []
    first, second = _passing(subject, proposals[:half]), _passing(subject, proposals[half:])
    is_whole = len(first) + len(second) == len(proposals)
    if (
        first
        and second
        and not is_whole
        and isinstance(check_edit(subject, *first, *second), CheckedEdit)
    ):
        return first + second
    return first or second
