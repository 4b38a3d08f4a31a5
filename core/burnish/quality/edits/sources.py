"""Where edits come from. The editor, `--fix`, MCP and the benchmark all ask here."""

from collections.abc import Callable, Iterable, Iterator

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal
from burnish.quality.edits.refactorings import refactorings
from burnish.quality.edits.rule_fixes import rule_fixes
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding

EditSource = Callable[[Subject, Finding], Iterable[Proposal]]
# Each proposes edits for one finding, the best first. Of each kind, the first to pass is offered.
# Extractions have a placeholder and come last. Each takes long to write, so one ends the search.
SOURCES: tuple[EditSource, ...] = (rule_fixes, refactorings)


def proposals(
    subject: Subject, finding: Finding, sources: Iterable[EditSource] = SOURCES
) -> Iterator[Proposal]:
    """The edits for a finding, unchecked."""
    if finding.rule not in subject.context.style.unfixable:
        for source in sources:
            yield from source(subject, finding)


def checked_edits(
    subject: Subject,
    finding: Finding,
    is_wanted: Callable[[Proposal], bool] = lambda _: True,
    sources: Iterable[EditSource] = SOURCES,
) -> Iterator[CheckedEdit]:
    """The edits that remove or lessen a finding of `subject.report`, and pass the check."""
    kinds: set[str] = set()
    for proposal in proposals(subject, finding, sources):
        if proposal.placeholder and not is_wanted(proposal):
            return
        if proposal.kind in kinds or not is_wanted(proposal):
            continue
        edit = check_edit(subject, proposal)
        if isinstance(edit, CheckedEdit) and finding in edit.eased:
            kinds.add(proposal.kind)
            yield edit
            if proposal.placeholder:
                return
