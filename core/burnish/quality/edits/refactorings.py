"""The refactorings of the function that a finding on size, depth or repetition is in."""

from collections.abc import Iterator
from dataclasses import replace

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore, Report
from burnish.quality.refactoring.catalogue import Refactoring, Target, refactorings_for
from burnish.quality.refactoring.draft import width_of
from burnish.quality.refactoring.sharing import shared_functions
from burnish.quality.refactoring.sizes import SIZE_RULES
from burnish.quality.rules.maintainability.duplication import BLOCK


def function_at(report: Report, line: int) -> FunctionScore | None:
    """The innermost one that holds a line."""
    return next(
        (it for it in reversed(report.functions) if it.first_line <= line <= it.end_line), None
    )


def refactorings(subject: Subject, finding: Finding) -> Iterator[Proposal]:
    is_repeat = finding.rule == BLOCK.id
    function = function_at(subject.report, finding.line)
    if (is_repeat or finding.rule in SIZE_RULES) and (target := _target(subject, function)):
        if is_repeat:
            found = shared_functions(target, finding.line)
        else:
            found = refactorings_for(replace(target, part=SIZE_RULES[finding.rule]))
        yield from (_proposal(it, function) for it in found)


def checked_refactorings(subject: Subject, line: int) -> list[CheckedEdit]:
    """For the function that holds a line: of each kind, the first to pass the check."""
    function, edits = function_at(subject.report, line), dict[str, CheckedEdit]()
    target = _target(subject, function)
    for found in refactorings_for(target) if target else ():
        if found.kind not in edits and isinstance(
            it := check_edit(subject, _proposal(found, function)), CheckedEdit
        ):
            edits[found.kind] = it
            if found.placeholder:
                break
    return list(edits.values())


def _target(subject: Subject, function: FunctionScore | None) -> Target | None:
    if function is None or (module := subject.module) is None:
        return None
    node = next(it.node for it in module.functions if it.node.lineno == function.line)
    width = subject.context.style.line_length or width_of(module.source)
    return Target(module, node, subject.context.options.thresholds, width)


def _proposal(found: Refactoring, function: FunctionScore | None) -> Proposal:
    return Proposal(f"refactor.{found.kind}", found.fix, None, function, found.placeholder)
