"""The refactorings of the function that a finding on size or depth is in."""

from collections.abc import Iterator

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report
from burnish.quality.refactoring.catalogue import Target, refactorings_for
from burnish.quality.refactoring.draft import width_of
from burnish.quality.refactoring.sizes import SIZE_RULES


def function_at(report: Report, line: int) -> FunctionScore | None:
    """The innermost one that holds a line."""
    return next(
        (it for it in reversed(report.functions) if it.first_line <= line <= it.end_line), None
    )


def refactorings(subject: Subject, finding: Finding) -> Iterator[Proposal]:
    if finding.rule in SIZE_RULES and (function := function_at(subject.report, finding.line)):
        yield from refactorings_of(subject, function, SIZE_RULES[finding.rule])


def checked_refactorings(subject: Subject, line: int) -> list[CheckedEdit]:
    """For the function that holds a line: of each kind, the first to pass the check."""
    function, edits = function_at(subject.report, line), dict[str, CheckedEdit]()
    for proposal in refactorings_of(subject, function) if function else ():
        if proposal.kind not in edits and isinstance(
            it := check_edit(subject, proposal), CheckedEdit
        ):
            edits[proposal.kind] = it
            if proposal.placeholder:
                break
    return list(edits.values())


def refactorings_of(
    subject: Subject, function: FunctionScore, part: str = ""
) -> Iterator[Proposal]:
    """Those that change the function in place, then the best few blocks to extract."""
    if (module := subject.module) is None:
        return
    node = next(it.node for it in module.functions if it.node.lineno == function.line)
    width = subject.context.style.line_length or width_of(module.source)
    for it in refactorings_for(
        Target(module, node, subject.context.options.thresholds, width, part)
    ):
        yield Proposal(f"refactor.{it.kind}", it.fix, None, function, it.placeholder)
