"""The sets of held-out tasks that candidates are compared on."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.prompt.context import Context
from burnish_trainer.data import problems
from burnish_trainer.data.humaneval import humaneval_problems, line_fill_ins
from burnish_trainer.data.problem_tasks import sound_problems, tell_of_taskless
from burnish_trainer.data.problems.splitting import with_families
from burnish_trainer.data.records import NEWEST_USED, feedback_tasks
from burnish_trainer.data.split import split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.progress import Progress
from burnish_trainer.sandbox import Sandbox

_NAMED = 5


@dataclass(frozen=True)
class Case:
    """A task, and the problem that it was cut from. A `whole` one asks for a function's body."""

    task: Task
    problem: str
    tempts: bool = False
    whole: bool = False

    @property
    def is_feedback(self) -> bool:
        """Whether it is a place in the user's own code."""
        return not self.task.tests


@dataclass(frozen=True)
class Selection:
    """Which tasks were asked for. The problems in the file `own` replace the built-in ones."""

    tasks: TaskSet
    own: Path | None = None
    limit: int | None = None
    seed: int = 0


def select_cases(
    selection: Selection, trained_on: Collection[str], sandbox: Sandbox | None, progress: Progress
) -> list[Case]:
    """The cases that no candidate was trained on. Those of one problem stand together."""
    if selection.own and selection.tasks not in (TaskSet.HOLES, TaskSet.WEAK, TaskSet.WHOLE):
        raise BurnishError(
            f"--problems does not go with --tasks {selection.tasks}. Give holes, weak or whole."
        )
    if selection.tasks is TaskSet.FEEDBACK:
        return draw(_feedback(trained_on), selection.limit, selection.seed)
    every = _problems(selection, sandbox, progress)
    taught = problems.builtin_problems() + problems.train_only_problems() if selection.own else []
    unseen = _unseen(every, trained_on, taught)
    _tell_of_seen(every, unseen, progress)
    if selection.own and selection.tasks is TaskSet.HOLES:
        tell_of_taskless(unseen, progress)
    cases = [case for problem in unseen for case in _cut(problem, selection.tasks)]
    if not cases:
        raise BurnishError(
            f"no problem is left that gives a task for --tasks {selection.tasks}. "
            "Try --tasks whole, or other problems."
        )
    return draw(cases, selection.limit, selection.seed)


def draw(cases: Sequence[Case], limit: int | None, seed: int) -> list[Case]:
    """So many of the cases, in their order. A higher limit adds to those of a lower one."""

    def lot(number: int) -> bytes:
        return hashlib.sha256(repr((seed, cases[number].task.id)).encode()).digest()

    return [cases[number] for number in sorted(sorted(range(len(cases)), key=lot)[:limit])]


def feedback_cases(tasks: Iterable[Task]) -> list[Case]:
    """Each place counts on its own: near-duplicates are never held out together."""
    return [Case(task, task.id) for task in tasks]


def case_from(task: problems.ProblemTask) -> Case:
    """A whole body is asked for with the cursor after its indentation, as in an editor."""
    prefix, clean, suffix = task.prefix, task.clean, task.suffix
    if is_whole := task.form == "whole":
        indentation = clean.removesuffix(clean.lstrip()).rpartition("\n")[2]
        prefix, clean, suffix = prefix + indentation, clean.strip(), "\n"
    asked = Task(task.id, Context("main.py", prefix, suffix), clean, tests=task.tests)
    return Case(asked, task.problem, task.tempting is not None and not is_whole, is_whole)


def _feedback(trained_on: Collection[str]) -> list[Case]:
    tasks = list(feedback_tasks(NEWEST_USED))
    if held_out := split(tasks, set(trained_on)).held_out:
        return feedback_cases(held_out)
    raise BurnishError(
        f"none of your {len(tasks)} usable records is new to every candidate. Keep editing with "
        "suggestions on, or make records from your commits with `burnish feedback mine REPO`."
    )


def _problems(
    selection: Selection, sandbox: Sandbox | None, progress: Progress
) -> list[problems.Problem]:
    if selection.tasks.is_humaneval:
        return humaneval_problems()
    if selection.tasks is TaskSet.EXAMS:
        return problems.held_out_problems()
    if selection.own is None:
        return problems.split(problems.builtin_problems())[1] + problems.held_out_problems()
    if own := sound_problems(selection.own, sandbox, progress):
        return own
    raise BurnishError(
        f"every problem in {selection.own} was left out. Fix them, so that each solution passes "
        "its tests and an empty body fails them."
    )


def _unseen(
    every: Sequence[problems.Problem],
    trained_on: Collection[str],
    others: Sequence[problems.Problem],
) -> list[problems.Problem]:
    """A problem was seen if any task of it, or of a near-duplicate here or in `others`, was."""
    known = [*every, *others]
    seen = set(map(problems.problem_of, trained_on)) & {problem.id for problem in known}
    seen = with_families(seen, known)
    return [problem for problem in every if problem.id not in seen]


def _tell_of_seen(
    every: Sequence[problems.Problem], unseen: Sequence[problems.Problem], progress: Progress
) -> None:
    seen = sorted({problem.id for problem in every} - {problem.id for problem in unseen})
    if not seen:
        return
    names = ", ".join(map(repr, seen[:_NAMED])) + (" and others" if seen[_NAMED:] else "")
    cause = f"an adapter was trained on {names}, or on problems of that id or very like them"
    if not unseen:
        raise BurnishError(
            f"no problem is left, as {cause}. Give other problems, or other candidates: "
            "`burnish eval base` measures the model alone."
        )
    progress.say("loading", f"Leaving out {len(seen)} problems: {cause}.")


def _cut(problem: problems.Problem, tasks: TaskSet) -> list[Case]:
    if tasks in (TaskSet.WHOLE, TaskSet.HUMANEVAL):
        return [case_from(problem.whole())]
    fill_ins = line_fill_ins(problem) if tasks is TaskSet.HUMANEVAL_HOLES else problem.fill_ins()
    return [case for case in map(case_from, fill_ins) if case.tempts or tasks is not TaskSet.WEAK]
