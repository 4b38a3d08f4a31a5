"""The model's rewrites, put through the check. None is ever safe."""

from collections.abc import Iterable

from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import CheckedEdit, Proposal, Rejection
from burnish.quality.edits.refactorings import function_at
from burnish.quality.edits.subject import Subject
from burnish.quality.model.figures import penalty
from burnish.quality.model.finding import Finding, Fix
from burnish.quality.refactoring.sizes import SIZE_RULES
from burnish.quality.rewrites.request import RewriteRequest
from burnish.quality.rewrites.work import invented_member, lost_work
from burnish.quality.rules.maintainability.duplication import BLOCK
from burnish.quality.syntax.parsing import parses
from burnish.quality.syntax.source import normalize

REWRITE = "rewrite"


def is_rewritable(finding: Finding) -> bool:
    """Any change to one copy of a repeated block ends that finding, and mends nothing."""
    return finding.rule != BLOCK.id


def check_rewrite(subject: Subject, request: RewriteRequest, code: str) -> CheckedEdit | Rejection:
    """`code` is what the model wrote in place of the request's."""
    code, finding = normalize(code).strip("\n").rstrip(), request.finding
    if subject.module is None or not parses(code):
        return Rejection("does not parse")
    if not is_rewritable(finding):
        return Rejection("only makes the copies differ")
    loss = lost_work(request.code, code, finding, request.first, request.margin)
    if fault := loss or invented_member(code, subject.text):
        return Rejection(fault)
    fix = Fix(f"the model's rewrite for {finding.rule}", (request.edit(subject.module, code),))
    # A function may be the better for a rewrite, and still be too long.
    function = function_at(subject.report, finding.line) if finding.rule in SIZE_RULES else None
    return check_edit(subject, Proposal(REWRITE, fix, finding, function))


def best_rewrite(results: Iterable[CheckedEdit | Rejection]) -> CheckedEdit | None:
    """That with the least penalty, and of those the first, which the model found likeliest."""
    passed = (it for it in results if isinstance(it, CheckedEdit))
    return min(passed, key=lambda it: penalty(it.after.report.findings), default=None)
