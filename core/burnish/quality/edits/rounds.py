"""As many of a file's edits as can be made at once."""

from collections.abc import Callable, Sequence

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal
from burnish.quality.edits.rule_fixes import carried_fix
from burnish.quality.edits.sources import checked_edits
from burnish.quality.edits.subject import Subject
from burnish.quality.fixes.applying import EditSet
from burnish.quality.model.finding import Finding, worst_first


def one_round(subject: Subject, is_wanted: Callable[[Proposal], bool]) -> list[Proposal]:
    """Edits that do not touch, at most one for a finding, which pass the check together."""
    if subject.report.error:
        return []
    findings = worst_first(subject.report.findings)
    chosen = _safe_and_carried(subject, findings, is_wanted)
    taken, done, count = EditSet(), {it.finding for it in chosen}, len(chosen)
    for proposal in chosen:
        taken.add(proposal.fix)
    for finding in (it for it in findings if it not in done):
        edits = checked_edits(subject, finding, lambda it: is_wanted(it) and taken.fits(it.fix))
        if edit := next(edits, None):
            taken.add(edit.proposal.fix)
            chosen.append(edit.proposal)
            done.update(edit.eased)
    return chosen if len(chosen) in (1, count) else _passing(subject, chosen)


def _safe_and_carried(
    subject: Subject, findings: list[Finding], is_wanted: Callable[[Proposal], bool]
) -> list[Proposal]:
    """These seldom fail and may be thousands, so they are checked as one."""
    allowed = (it for it in findings if it.rule not in subject.context.style.unfixable)
    carried, taken = (it for one in allowed for it in carried_fix(subject, one)), EditSet()
    return _passing(
        subject, [it for it in carried if it.fix.safe and is_wanted(it) and taken.add(it.fix)]
    )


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
