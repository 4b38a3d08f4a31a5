"""What a change did to a project's findings and scores."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from burnish.project.scored import Scored
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import FunctionScore


@dataclass(frozen=True)
class AddedSuppression:
    """A suppression that is new, or that hides a finding which it did not."""

    line: int
    cell: int | None
    text: str
    hides: list[Finding] = field(hash=False)


@dataclass(frozen=True)
class FileChange:
    """A file's whole results on each side; None where it is new, or deleted.

    `worsened` has each finding that is clearly worse, with what it was. `fixed` are as they stood.
    """

    before: Scored | None
    after: Scored | None
    added: list[Finding] = field(default_factory=list)
    worsened: dict[Finding, Finding] = field(default_factory=dict)
    fixed: list[Finding] = field(default_factory=list)
    suppressions: list[AddedSuppression] = field(default_factory=list)

    @property
    def path(self) -> str:
        """Where the file is or, if it is deleted, was."""
        return next(side.report.path for side in (self.after, self.before) if side)

    @property
    def charged(self) -> list[Finding]:
        """The findings that the change answers for, in order of position."""
        own = {*self.added, *self.worsened}
        return [it for it in self.after.report.findings if it in own] if self.after else []

    def functions(self) -> Iterator[tuple[FunctionScore | None, FunctionScore | None]]:
        """Each function before and after, paired by name. Those that are gone come last."""
        earlier = _by_name(self.before)
        for key, function in _by_name(self.after).items():
            yield earlier.pop(key, None), function
        yield from ((function, None) for function in earlier.values())


@dataclass(frozen=True)
class ChangeReport:
    """`before` and `after` have every file that was scored, changed or not.

    `settings` are the edited files that choose rules. Both sides are judged by their new text.
    """

    base: str
    files: list[FileChange]
    before: list[Scored]
    after: list[Scored]
    settings: list[str]

    @property
    def results(self) -> list[Scored]:
        """The files with their whole figures, and only the findings that the change answers for."""
        return [
            replace(it.after, report=replace(it.after.report, findings=it.charged))
            for it in self.files
            if it.after
        ]


def _by_name(scored: Scored | None) -> dict[tuple[str, int], FunctionScore]:
    """A property's getter and setter share a name."""
    seen: Counter[str] = Counter()
    functions = {}
    for function in scored.report.functions if scored else ():
        seen[function.name] += 1
        functions[function.name, seen[function.name]] = function
    return functions
