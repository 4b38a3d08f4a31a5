"""A weakness at one place in a file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Dimension = Literal["maintainability", "security", "performance", "reliability"]
Severity = Literal["info", "low", "medium", "high", "critical"]

DIMENSIONS: tuple[Dimension, ...] = ("maintainability", "security", "performance", "reliability")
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
    """Edits that mend a finding. A safe fix keeps what working code does."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool


@dataclass(frozen=True)
class Finding:
    """Lines and columns count from 1, in characters. The end is exclusive."""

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
        return replace(self, line=self.line + lines, end_line=self.end_line + lines, fix=fix)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """By weight. Those that weigh the same keep their order."""
    return sorted(findings, key=lambda finding: -WEIGHTS[finding.severity])
