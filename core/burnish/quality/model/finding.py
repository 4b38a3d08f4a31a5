"""A weakness at one place in a file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Dimension = Literal["maintainability", "security", "performance", "reliability"]
Severity = Literal["info", "low", "medium", "high", "critical"]

DIMENSIONS: tuple[Dimension, ...] = ("maintainability", "security", "performance", "reliability")
GRAVE: tuple[Severity, ...] = ("high", "critical")
WEIGHTS: dict[Severity, float] = {
    "info": 0.5,
    "low": 1.0,
    "medium": 2.5,
    "high": 5.0,
    "critical": 10.0,
}


@dataclass(frozen=True)
class Edit:
    """Text to put in place of a range. Lines and columns count from 1, in characters."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Fix:
    """Edits that fix a finding. A safe fix has been shown to keep what working code does.

    One file cannot show all of that for an import: no other module of the project may use, or be
    called, any of `names`.
    """

    title: str
    edits: tuple[Edit, ...]
    safe: bool = False
    names: tuple[str, ...] = ()

    def is_safe_given(self, unused: frozenset[str] | None) -> bool:
        """`unused` are the names that the project does not use. None: the file has no project."""
        return self.safe and (unused is None or unused.issuperset(self.names))


@dataclass(frozen=True)
class Step:
    """A line that data passes on its way. `path` is from the project's folder; "" is this file."""

    path: str
    line: int
    message: str


@dataclass(frozen=True)
class Finding:
    """Lines and columns count from 1, in characters. The end is exclusive.

    `degree` multiplies the severity's weight: it grows with how far a size is over its limit.
    `flow` leads from where outside data comes in to where it does harm.
    """

    rule: str
    dimension: Dimension
    severity: Severity
    cwe: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    fix: Fix | None = None
    degree: float = 1.0
    flow: tuple[Step, ...] = ()

    @property
    def weight(self) -> float:
        """What the finding adds to the penalty."""
        return WEIGHTS[self.severity] * self.degree

    def moved(self, lines: int) -> "Finding":
        """The finding further down its file. It keeps a fix only if that lies on its own lines."""
        if not lines:
            return self
        fix = self.fix
        if fix and all(self.line <= edit.line <= self.end_line for edit in fix.edits):
            edits = (
                replace(it, line=it.line + lines, end_line=it.end_line + lines) for it in fix.edits
            )
            fix = replace(fix, edits=tuple(edits))
        else:
            fix = None
        flow = tuple(it if it.path else replace(it, line=it.line + lines) for it in self.flow)
        line, end_line = self.line + lines, self.end_line + lines
        return replace(self, line=line, end_line=end_line, fix=fix, flow=flow)


def names_at_stake(findings: Iterable[Finding]) -> frozenset[str]:
    """The names on which the safety of these findings' fixes depends."""
    fixes = (finding.fix for finding in findings if finding.fix and finding.fix.safe)
    return frozenset(name for fix in fixes for name in fix.names)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """By weight. Those that weigh the same keep their order."""
    return sorted(findings, key=lambda finding: -finding.weight)
