"""The fixes of a finding's own rule."""

from collections.abc import Iterator

from burnish.quality.edits.proposal import Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding


def carried_fix(finding: Finding) -> Proposal | None:
    """The fix that came with a finding, as ruff's do."""
    return Proposal(f"fix.{finding.rule}", finding.fix, finding) if finding.fix else None


def rule_fixes(_subject: Subject, finding: Finding) -> Iterator[Proposal]:
    if carried := carried_fix(finding):
        yield carried
