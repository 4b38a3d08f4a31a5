"""What scoring a file gives."""

from dataclasses import dataclass, field

from burnish.quality.model.finding import Dimension, Finding


@dataclass(frozen=True)
class FunctionScore:
    """A function or method. `line` is that of its `def`; `name` is qualified, as `Shape.area`.

    Its score comes from the findings that start from `first_line`, that of its first decorator, to
    `end_line`, and not within a function nested in it.
    """

    name: str
    line: int
    end_line: int
    score: int
    first_line: int = 0

    def moved(self, lines: int) -> "FunctionScore":
        """The function further down its file."""
        line, end_line = self.line + lines, self.end_line + lines
        return FunctionScore(self.name, line, end_line, self.score, self.first_line + lines)


@dataclass(frozen=True)
class Suppression:
    """A comment that can silence a rule. It `hides` findings, which are kept without their words.

    `text` is the directive alone. In a notebook, lines count through all the cells.
    """

    line: int
    text: str
    hides: list[Finding]


@dataclass(frozen=True)
class Report:
    """A file that could not be judged has an `error` and no figures.

    If parts of it could be, `partial` is true and their findings and functions are listed.
    A `transient` error is an analyzer's, and may not recur. With `newer_syntax`, the code is valid
    for a later Python than the one that is running.
    """

    path: str
    error: str | None = None
    partial: bool = False
    score: int | None = None
    penalty: float | None = None
    reward: float | None = None
    dimensions: dict[Dimension, int] | None = None
    functions: list[FunctionScore] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    error_line: int | None = None
    transient: bool = False
    newer_syntax: bool = False
    suppressions: list[Suppression] = field(default_factory=list, compare=False)
