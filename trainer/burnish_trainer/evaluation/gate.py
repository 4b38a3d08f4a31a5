"""Decide from an evaluation of a baseline and a new adapter whether the new one is better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.system.known_keys import from_known_keys
from burnish_trainer.evaluation.figures import Figure, figures_of
from burnish_trainer.evaluation.intervals import Difference
from burnish_trainer.evaluation.measurements import Measurement, Row
from burnish_trainer.evaluation.measures import CORRECTNESS, EARNED, QUALITY, SAVED, WRONG, Measure
from burnish_trainer.rewards.keystrokes import keystrokes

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

    `threshold` is the one to serve it with, or None for the default.
    """

    fault: str
    evidence: str
    places: int
    changes: dict[str, Difference]
    threshold: float | None = None

    @property
    def promoted(self) -> bool:
        """Whether the adapter is to be served."""
        return not self.fault

    @property
    def sentence(self) -> str:
        """The decision, its reason and its figures."""
        state = "now active" if self.promoted else "not active"
        reason = self.fault or "it is clearly better"
        return f"The new adapter is {state}, as {reason}: {self.evidence}."

    @classmethod
    def from_json(cls, kept: dict[str, Any], threshold: float | None) -> "Decision":
        """The decision that `as_json` described."""
        changes = {
            name: from_known_keys(Difference, it)
            for name, it in kept.items()
            if isinstance(it, dict)
        }
        return cls(kept["fault"], kept["evidence"], kept["places"], changes, threshold)

    def as_json(self) -> dict[str, Any]:
        """What the registry keeps with the adapter."""
        figures = {name: vars(change) for name, change in self.changes.items()}
        return {
            "promoted": self.promoted,
            "sentence": self.sentence,
            "fault": self.fault,
            "evidence": self.evidence,
            "places": self.places,
            **figures,
        }


def decide_on_feedback(rows: Sequence[Row], baseline: str) -> Decision:
    """It must clearly save more characters, and not pay for them in wrong ones or in quality."""
    evidence = f"on {len(rows)} held-out places, against {baseline}"
    changes = _changes(rows, SAVED, WRONG, QUALITY, _WASTE)
    if not changes:
        return Decision("too few places could be held out", evidence, len(rows), {})
    saved, waste, quality = changes["saved"], changes.pop("waste"), changes.get("quality")
    evidence += (
        f", characters saved a place went from {saved.describe(1)}, wrong characters shown from "
        f"{changes['wrong'].describe(1)}"
    )
    evidence += f", and quality from {quality.describe(2)}" if quality else ""
    fault = _first(
        (saved.low <= 0, _NO_GAIN),
        (waste.low > 0, "it adds more wrong characters than it saves"),
        (quality is None, _NOT_JUDGED),
        (quality is not None and _has_fallen(quality, QUALITY_TOLERANCE), "it lowers quality"),
    )
    return Decision(fault, evidence, len(rows), changes)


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


def _waste(result: Measurement, kept: str) -> float:
    typed = keystrokes(result.text, kept)
    return typed.wrong - typed.saved


_WASTE = Measure("waste", "wrong characters less those saved", _waste)


def _has_fallen(figure: Difference, tolerance: float) -> bool:
    return figure.high < 0 or figure.after < figure.before - tolerance


def _first(*faults: tuple[bool, str]) -> str:
    return next((reason for holds, reason in faults if holds), "")
