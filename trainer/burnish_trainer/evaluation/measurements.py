"""Measure completions with the same tests and the same reward as training."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from burnish.prompt.calibration import MIN_THRESHOLD
from burnish.quality.reward.verdict import Verdict
from burnish_server.suggest.offers import Offers
from burnish_trainer.data.problem_tasks import sandbox_if_safe
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.progress import Progress
from burnish_trainer.rewards.functions import judge, passes, quality_of
from burnish_trainer.sandbox import Limits, Sandbox

# HumanEval's own harness allows three seconds.
_HUMANEVAL_LIMITS = Limits(cpu_seconds=3, wall_seconds=15)
# By `closeness`, a text that saves no key reaches this when it is four fifths alike.
_CLOSE_ENOUGH = 0.4


@dataclass(frozen=True)
class Measurement:
    """`right` is 1 or 0 if the text was `tested`, and else its closeness. None is "not judged".

    `text` is what would be shown. The `verdict` is on the `likeliest` text, shown or not: otherwise
    silence would count as perfect code.
    """

    text: str
    likeliest: str
    right: float | None
    tested: bool
    verdict: Verdict

    @property
    def passed(self) -> bool:
        """Whether it passes the tests or, without any, is close to the text that belongs there."""
        return (self.right or 0) >= _CLOSE_ENOUGH

    @property
    def quality(self) -> float | None:
        """From 1 for no added finding down to 0 for broken syntax."""
        return quality_of(self.verdict)

    @property
    def summary(self) -> str:
        """The judgement, in a line."""
        if self.right is None:
            right = "tests not run"
        elif self.tested:
            right = "passes" if self.passed else "fails"
        else:
            right = f"closeness {self.right:.2f}"
        quality = "not judged" if self.quality is None else f"{self.quality:.2f}"
        faults = ["broken syntax"] if self.verdict.breaks_syntax else self.rules
        quality += "" if self.text == self.likeliest else " if asked"
        return f"{right}, quality {quality}" + (f" ({', '.join(faults)})" if faults else "")

    @property
    def rules(self) -> list[str]:
        """The rules of the findings that it adds."""
        return sorted({finding.rule for finding in self.verdict.added})


@dataclass(frozen=True)
class Row:
    """A task, with the measurement of each candidate's completion."""

    task: Task
    measured: tuple[Measurement, ...]

    @property
    def is_judged(self) -> bool:
        """False if some candidate lacks tests or quality, through no fault of its own."""
        return all(None not in (it.right, it.quality) for it in self.measured)


def sandbox_of(tasks: TaskSet, progress: Progress) -> AbstractContextManager[Sandbox | None]:
    """A sandbox, if these tasks have tests and this machine can run them safely."""
    if tasks is TaskSet.FEEDBACK:
        return nullcontext()
    return sandbox_if_safe(_HUMANEVAL_LIMITS if tasks.is_humaneval else Limits(), progress)


def measure(
    task: Task, texts: Sequence[str], likeliest: Sequence[str], sandbox: Sandbox | None
) -> Row:
    """Each candidate has a text that is shown, and its likeliest."""
    is_tested = sandbox is not None and bool(task.tests)
    found = zip(texts, likeliest, passes(task, texts, sandbox), judge(task, likeliest), strict=True)
    return Row(
        task, tuple(Measurement(text, top, right, is_tested, it) for text, top, right, it in found)
    )


def measure_offered(task: Task, offered: Sequence[Offers]) -> Row:
    """Each candidate's likeliest line, where any is sure enough to offer its own at some setting.

    Elsewhere the lines are wild guesses that no user sees, and would only add noise.
    """
    is_offered = any(it.confidence >= MIN_THRESHOLD for it in offered)
    lines = [it.likeliest if is_offered else "" for it in offered]
    return measure(task, lines, lines, None)
