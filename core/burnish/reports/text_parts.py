"""The pieces that the reports for a terminal share."""

from collections.abc import Iterable, Iterator

from burnish.project.scored import Scored
from burnish.quality.model.finding import Finding, Severity
from burnish.reports.summary import FAIR, GOOD
from burnish.reports.terminal import (
    BLUE,
    BOLD,
    BRIGHT_RED,
    CYAN,
    DIM,
    GREEN,
    RED,
    YELLOW,
    style,
)
from burnish.wording import printable

_COLOURS: dict[Severity, int] = {
    "critical": BRIGHT_RED,
    "high": RED,
    "medium": YELLOW,
    "low": CYAN,
    "info": BLUE,
}


def paragraphs(blocks: Iterable[Iterable[str]]) -> str:
    """Blocks of lines, with an empty line between those that have any."""
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def score_text(score: int, width: int = 0) -> str:
    """A score in the colour of its band."""
    colour = GREEN if score >= GOOD else YELLOW if score >= FAIR else RED
    return style(str(score).rjust(width), colour, BOLD)


def finding_lines(scored: Scored, finding: Finding, lead: str, note: str = "") -> Iterator[str]:
    """A finding after `lead`, and below it the steps of its flow."""
    severity = style(f"{finding.severity:<8}", _COLOURS[finding.severity])
    rule = style(f"[{finding.rule}]", DIM)
    yield f"{lead}  {severity}  {printable(finding.message)} {rule}{note}"
    for step in finding.flow:
        words = printable(f"{scored.path_of(step)}:{step.line}  {step.message}")
        yield " " * (len(lead) + len(f"  {finding.severity:<8}    ")) + style(words, DIM)
