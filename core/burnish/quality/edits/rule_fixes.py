"""The fixes of a finding's own rule."""

from collections.abc import Iterator

from burnish.quality.edits.proposal import Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding


def rule_fixes(_subject: Subject, finding: Finding) -> Iterator[Proposal]:
    if finding.fix:
        yield Proposal(f"fix.{finding.rule}", finding.fix, finding)
