"""Judge completions with the same tests and the same reward as training."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from burnish.quality.reward.added import Verdict
from burnish_trainer.data.problem_tasks import passes, sandbox_if_safe
from burnish_trainer.evaluation.cases import Case
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.progress import Progress, counter
from burnish_trainer.rewards.functions import judge, quality_of
from burnish_trainer.sandbox import Limits, Sandbox

# HumanEval's own harness allows three seconds.
_HUMANEVAL_LIMITS = Limits(cpu_seconds=3, wall_seconds=15)
# By `closeness`, a text that saves no key reaches this when it is four fifths alike.
_CLOSE_ENOUGH = 0.4


@dataclass(frozen=True)
class Measurement:
    """`right` is 1 or 0 if the text was `tested`, and else its closeness. None is "not judged"."""

    text: str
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
        return f"{right}, quality {quality}" + (f" ({', '.join(faults)})" if faults else "")

    @property
    def rules(self) -> list[str]:
        """The rules of the findings that it adds."""
        return sorted({finding.rule for finding in self.verdict.added})


@dataclass(frozen=True)
class Row:
    """A case with each candidate's mark."""

    case: Case
    marks: tuple[Measurement, ...]


def sandbox_of(tasks: TaskSet, progress: Progress) -> AbstractContextManager[Sandbox | None]:
    """A sandbox, if these tasks have tests and this machine can run them safely."""
    if tasks is TaskSet.FEEDBACK:
        return nullcontext()
    return sandbox_if_safe(_HUMANEVAL_LIMITS if tasks.is_humaneval else Limits(), progress)


def mark_all(
    cases: Sequence[Case],
    texts: Sequence[Sequence[str]],
    sandbox: Sandbox | None,
    progress: Progress,
) -> list[Row]:
    """`texts` holds the candidates' completions for each case."""
    progress.close()
    advance = counter(progress, "judging", len(cases))
    rows = []
    for case, own in zip(cases, texts, strict=True):
        judged = zip(own, passes(case.task, own, sandbox), judge(case.task, own), strict=True)
        marks = (
            Measurement(text, right, sandbox is not None, verdict)
            for text, right, verdict in judged
        )
        rows.append(Row(case, tuple(marks)))
        advance()
    return rows
