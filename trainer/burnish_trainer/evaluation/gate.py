"""Decide from an evaluation of a baseline and a new adapter whether the new one is better."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.registry.scope import projects_in_words
from burnish.system.known_keys import from_known_keys
from burnish_trainer.evaluation.figures import Figure, figures_of
from burnish_trainer.evaluation.intervals import Difference
from burnish_trainer.evaluation.measurements import Row
from burnish_trainer.evaluation.measures import CORRECTNESS, EARNED, QUALITY, Measure

QUALITY_TOLERANCE = 0.02
# With none, chance would refuse every second adapter that is right just as often.
PASS_RATE_TOLERANCE = 0.02
# Some fifty tasks resolve no more than this. A smaller loss counts only if its interval is clear.
SKILL_TOLERANCE = 0.1

_NO_GAIN = "it is not clearly better"
_NOT_JUDGED = "its quality could not be judged at enough places"


@dataclass(frozen=True)
class Decision:
    """`fault` is why the adapter is not promoted, and empty if it is.

    `threshold` is the one to serve it with, or None for the default. It is served in `projects`,
    or else everywhere.
    """

    fault: str
    evidence: str
    places: int
    changes: dict[str, Difference]
    threshold: float | None = None
    projects: tuple[str, ...] | None = None

    @property
    def promoted(self) -> bool:
        """Whether the adapter is to be served."""
        return not self.fault

    @property
    def lines(self) -> tuple[str, str]:
        """The decision in one plain sentence, and then its figures."""
        where = f" in {projects_in_words(self.projects)}" if self.projects else ""
        state = f"now active{where}" if self.promoted else "not active"
        figures = f"{self.evidence[:1].upper()}{self.evidence[1:]}."
        return f"The new adapter is {state}, as {self.fault or self._merit}.", figures

    @property
    def sentence(self) -> str:
        """Both lines as one."""
        return " ".join(self.lines)

    @property
    def _merit(self) -> str:
        if not (saved := self.changes.get("saved")):
            return "it is clearly better"
        if not saved.before or saved.after > 2 * saved.before:
            return "it saves more than twice as much typing"
        return f"it saves {saved.after / saved.before - 1:.0%} more typing"

    @classmethod
    def from_json(cls, kept: dict[str, Any], threshold: float | None) -> "Decision":
        """The decision that `as_json` described."""
        changes = {
            name: from_known_keys(Difference, it)
            for name, it in kept.items()
            if isinstance(it, dict)
        }
        projects = tuple(kept.get("projects") or ()) or None
        return cls(kept["fault"], kept["evidence"], kept["places"], changes, threshold, projects)

    def as_json(self) -> dict[str, Any]:
        """What the registry keeps with the adapter."""
        figures = {name: vars(change) for name, change in self.changes.items()}
        return {
            "promoted": self.promoted,
            "sentence": self.sentence,
            "fault": self.fault,
            "evidence": self.evidence,
            "places": self.places,
            "projects": self.projects,
            **figures,
        }


def decide_on_feedback(
    saved: Difference, places: int, rows: Sequence[Row], baseline: str
) -> Decision:
    """It must clearly save more characters at the same noise, and not pay for them in quality."""
    evidence = (
        f"on {places:,} held-out places, against {baseline} at the same noise, characters saved a "
        f"place went from {saved.describe(1)}"
    )
    changes = {"saved": saved} | _changes(rows, QUALITY)
    quality = changes.get("quality")
    evidence += f", and quality from {quality.describe(2)}" if quality else ""
    fault = _first(
        (saved.low <= 0, _NO_GAIN),
        (quality is None, _NOT_JUDGED),
        (quality is not None and _has_fallen(quality, QUALITY_TOLERANCE), "it lowers quality"),
    )
    return Decision(fault, evidence, places, changes)


def over_projects(decisions: Mapping[str, Decision]) -> Decision:
    """One decision from each project's. Its figures are those of the largest where it won."""
    won = tuple(project for project, it in decisions.items() if it.promoted)
    first, *others = ranked = sorted(
        decisions.items(), key=lambda pair: (pair[1].promoted, pair[1].places), reverse=True
    )
    told = (
        f"in {projects_in_words([project])}, {it.fault or 'it won'}: {it.evidence}"
        for project, it in ranked
    )
    evidence = "; ".join(told) if others else first[1].evidence
    return replace(first[1], evidence=evidence, projects=won or None)


def decide_on_problems(rows: Sequence[Row], baseline: str) -> Decision:
    """Its code must be clearly cleaner, or clearly more often right and clean.

    Its pass rate must hold, and it must have gained in code that passes: failing cleanly is no use.
    """
    rows = [row for row in rows if row.is_judged]
    evidence = f"on {len(rows)} tasks of {_problems(rows)} held-out problems, against {baseline}"
    if not (changes := _changes(rows, EARNED, CORRECTNESS, QUALITY)):
        return Decision("too few problems could be judged", evidence, len(rows), {})
    earned, right, quality = changes.values()
    evidence += (
        f", quality times correctness went from {earned.describe(2)}, {_correctness(rows)} from "
        f"{right.describe(2)}, and quality from {quality.describe(2)}"
    )
    fault = _first(
        (max(earned.low, quality.low) <= 0, _NO_GAIN),
        (_has_fallen(right, PASS_RATE_TOLERANCE), "it is right less often"),
        (earned.after <= earned.before, "it is cleaner only where it is wrong"),
        (_has_fallen(quality, QUALITY_TOLERANCE), "it lowers quality"),
    )
    return Decision(fault, evidence, len(rows), changes)


def with_skills_checked(decision: Decision, rows: Sequence[Row], other: str) -> Decision:
    """A personal adapter must also solve problems no worse, and no less cleanly, than `other`."""
    rows = [row for row in rows if row.is_judged]
    if not (changes := _changes(rows, CORRECTNESS, EARNED)):
        return replace(decision, fault="too few problems could be judged to check its correctness")
    right, earned = changes.values()
    fault = _first(
        (_has_fallen(right, SKILL_TOLERANCE), "it is right less often on held-out problems"),
        (_has_fallen(earned, SKILL_TOLERANCE), "it lowers quality on held-out problems"),
    )
    evidence = (
        f"{decision.evidence}; on {_problems(rows)} problems, against {other}, "
        f"{_correctness(rows)} went from {right.describe(2)}, and quality times correctness from "
        f"{earned.describe(2)}"
    )
    changes = decision.changes | changes
    return replace(decision, fault=decision.fault or fault, evidence=evidence, changes=changes)


def _changes(rows: Sequence[Row], *measures: Measure) -> dict[str, Difference]:
    """The figures that `burnish eval` would give, for the measures that have an interval."""
    changes = {}
    for measure in measures if rows else ():
        match figures_of(measure, rows):
            case [Figure(float(before)), Figure(float(after), low=float(low), high=float(high))]:
                changes[measure.key] = Difference(before, after, low, high)
    return changes


def _problems(rows: Sequence[Row]) -> int:
    return len({row.task.problem for row in rows})


def _correctness(rows: Sequence[Row]) -> str:
    return "the pass rate" if rows[0].measured[0].tested else "closeness to the clean text"


def _has_fallen(figure: Difference, tolerance: float) -> bool:
    return figure.high < 0 or figure.after < figure.before - tolerance


def _first(*faults: tuple[bool, str]) -> str:
    return next((reason for holds, reason in faults if holds), "")
