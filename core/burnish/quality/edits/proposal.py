"""An edit before the check, and after it."""

from dataclasses import dataclass

from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding, Fix
from burnish.quality.model.report import FunctionScore


@dataclass(frozen=True)
class Proposal:
    """A fix must rid the file of `finding`. Any other edit must lower the penalty of `function`.

    `kind` is a stable id: `fix.RULE`, `refactor.NAME` or `rewrite`. `fix.safe` says that its author
    has shown it to keep what working code does. `placeholder` is a new name to type over.
    """

    kind: str
    fix: Fix
    finding: Finding | None = None
    function: FunctionScore | None = None
    placeholder: str = ""


@dataclass(frozen=True)
class CheckedEdit:
    """`eased` are the findings that are gone or weigh less in the file `after` it.

    `scores` are those of the proposal's function, or else of the file, before and after.
    """

    proposal: Proposal
    after: Subject
    safe: bool
    eased: tuple[Finding, ...]
    scores: tuple[int, int]


@dataclass(frozen=True)
class Rejection:
    """`reason` completes "The edit ..."."""

    reason: str
