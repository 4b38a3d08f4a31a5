"""Decide from two adapters' suggestions at held-out places whether the new one is better."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from burnish.system.known_keys import from_known_keys
from burnish_trainer.data.problem_tasks import passes
from burnish_trainer.data.split import MIN_HELD_OUT
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.intervals import Difference, paired
from burnish_trainer.rewards.functions import judge, quality_of
from burnish_trainer.rewards.keystrokes import keystrokes
from burnish_trainer.sandbox import Sandbox

QUALITY_TOLERANCE = 0.02
# With none, chance would refuse every second adapter that is right just as often.
PASS_RATE_TOLERANCE = 0.02
# Some fifty tasks resolve no more than this. A smaller loss counts only if its interval is clear.
SKILL_TOLERANCE = 0.1

_NO_GAIN = "it is not clearly better"
_NOT_JUDGED = "its quality could not be judged at any place"


@dataclass(frozen=True)
class Place:
    """A held-out task, with the baseline's text and then the new adapter's.

    `texts` is what each writes when asked by hand, and `shown` what each is sure enough of to
    offer unasked. Quality is judged on the first, or silence would count as perfect code.
    """

    task: Task
    texts: Sequence[str]
    shown: Sequence[str]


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


def decide_on_feedback(places: Sequence[Place], baseline: str) -> Decision:
    """It must clearly save more characters, and not pay for them in wrong ones or in quality."""
    typed = [[keystrokes(text, place.task.kept) for text in place.shown] for place in places]
    saved = paired([(old.saved, new.saved) for old, new in typed])
    wrong = paired([(old.wrong, new.wrong) for old, new in typed])
    waste = paired([(old.wrong - old.saved, new.wrong - new.saved) for old, new in typed])
    changes = {"saved": saved, "wrong": wrong}
    evidence = (
        f"on {len(places)} held-out places, against {baseline}, characters saved a place went from "
        f"{saved.describe(1)}, wrong characters shown from {wrong.describe(1)}"
    )
    judged = [(a, b) for a, b in map(_qualities, places) if a is not None and b is not None]
    if judged:
        changes["quality"] = paired(judged)
        evidence += f", and quality from {changes['quality'].describe(2)}"
    fault = _first(
        (len(places) < MIN_HELD_OUT, "too few places could be held out"),
        (saved.low <= 0, _NO_GAIN),
        (waste.low > 0, "it adds more wrong characters than it saves"),
        (not judged, _NOT_JUDGED),
        (bool(judged) and _has_fallen(changes["quality"], QUALITY_TOLERANCE), "it lowers quality"),
    )
    return Decision(fault, evidence, len(places), changes)


def decide_on_problems(places: Sequence[Place], baseline: str, sandbox: Sandbox | None) -> Decision:
    """Its code must be clearly cleaner, or clearly more often right and clean.

    Its pass rate must hold, and it must have gained in code that passes: failing cleanly is no use.
    """
    count, problems, changes = _on_problems(places, sandbox)
    evidence = f"on {count} tasks of {problems} held-out problems, against {baseline}"
    if not changes:
        return Decision("too few problems could be judged", evidence, count, {})
    earned, right, quality = changes["earned"], changes["correctness"], changes["quality"]
    evidence += (
        f", quality times correctness went from {earned.describe(2)}, {_measure(sandbox)} from "
        f"{right.describe(2)}, and quality from {quality.describe(2)}"
    )
    fault = _first(
        (max(earned.low, quality.low) <= 0, _NO_GAIN),
        (_has_fallen(right, PASS_RATE_TOLERANCE), "it is right less often"),
        (earned.after <= earned.before, "it is cleaner only where it is wrong"),
        (_has_fallen(quality, QUALITY_TOLERANCE), "it lowers quality"),
    )
    return Decision(fault, evidence, count, changes)


def with_skills_checked(
    decision: Decision, places: Sequence[Place], other: str, sandbox: Sandbox | None
) -> Decision:
    """A personal adapter must also solve problems no worse, and no less cleanly, than `other`."""
    _, problems, changes = _on_problems(places, sandbox)
    if not changes:
        return replace(decision, fault="too few problems could be judged to check its correctness")
    right, earned = changes["correctness"], changes["earned"]
    fault = _first(
        (_has_fallen(right, SKILL_TOLERANCE), "it is right less often on held-out problems"),
        (_has_fallen(earned, SKILL_TOLERANCE), "it lowers quality on held-out problems"),
    )
    evidence = (
        f"{decision.evidence}; on {problems} problems, against {other}, {_measure(sandbox)} went "
        f"from {right.describe(2)}, and quality times correctness from {earned.describe(2)}"
    )
    changes = decision.changes | {"correctness": right, "earned": earned}
    return replace(decision, fault=decision.fault or fault, evidence=evidence, changes=changes)


def _on_problems(
    places: Sequence[Place], sandbox: Sandbox | None
) -> tuple[int, int, dict[str, Difference]]:
    """The tasks and the problems that could be judged and, if those are enough, the figures.

    The tasks of one problem are not independent, so each problem counts once, by their mean.
    """
    by_problem = defaultdict(list)
    for place in places:
        figures = [*passes(place.task, place.texts, sandbox), *_qualities(place)]
        if len(known := [figure for figure in figures if figure is not None]) == len(figures):
            old_right, new_right, old, new = known
            by_problem[place.task.tests].append(
                (old_right * old, new_right * new, old_right, new_right, old, new)
            )
    means = [tuple(map(fmean, zip(*fill_ins, strict=True))) for fill_ins in by_problem.values()]
    names = ("earned", "correctness", "quality") if len(means) >= MIN_HELD_OUT else ()
    changes = {
        name: paired([(row[2 * at], row[2 * at + 1]) for row in means])
        for at, name in enumerate(names)
    }
    return sum(map(len, by_problem.values())), len(means), changes


def _measure(sandbox: Sandbox | None) -> str:
    return "the pass rate" if sandbox else "closeness to the clean text"


def _qualities(place: Place) -> list[float | None]:
    return [quality_of(verdict) for verdict in judge(place.task, place.texts)]


def _has_fallen(figure: Difference, tolerance: float) -> bool:
    return figure.high < 0 or figure.after < figure.before - tolerance


def _first(*faults: tuple[bool, str]) -> str:
    return next((reason for holds, reason in faults if holds), "")
