"""The sets of held-out tasks that candidates are compared on."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish_trainer.data import problems
from burnish_trainer.data.humaneval import humaneval_problems, line_fill_ins
from burnish_trainer.data.problem_tasks import sound_problems, tell_of_taskless
from burnish_trainer.data.problems.splitting import with_families
from burnish_trainer.data.records import NEWEST_USED, feedback_tasks
from burnish_trainer.data.split import split
from burnish_trainer.data.tasks import Task, problem_of
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.progress import Progress
from burnish_trainer.sandbox import Sandbox

_NAMED = 5


@dataclass(frozen=True)
class Selection:
    """Which tasks were asked for. The problems in the file `own` replace the built-in ones."""

    tasks: TaskSet
    own: Path | None = None
    limit: int | None = None
    seed: int = 0


def select_tasks(
    selection: Selection, trained_on: Collection[str], sandbox: Sandbox | None, progress: Progress
) -> list[Task]:
    """The tasks that no candidate was trained on. Those of one problem stand together."""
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
    tasks = [task for problem in unseen for task in _cut(problem, selection.tasks)]
    if not tasks:
        raise BurnishError(
            f"no problem is left that gives a task for --tasks {selection.tasks}. "
            "Try --tasks whole, or other problems."
        )
    return draw(tasks, selection.limit, selection.seed)


def draw(tasks: Sequence[Task], limit: int | None, seed: int) -> list[Task]:
    """So many of the tasks, in their order. A higher limit adds to those of a lower one."""

    def lot(number: int) -> bytes:
        return hashlib.sha256(repr((seed, tasks[number].id)).encode()).digest()

    return [tasks[number] for number in sorted(sorted(range(len(tasks)), key=lot)[:limit])]


def _feedback(trained_on: Collection[str]) -> list[Task]:
    tasks = feedback_tasks(NEWEST_USED)
    if held_out := split(tasks, set(trained_on)).held_out:
        return held_out
    raise BurnishError(
        f"none of your {len(tasks)} usable records is new to every candidate. Keep editing with "
        "suggestions on, or make records from your commits with `burnish feedback mine REPO`."
    )


def _problems(
    selection: Selection, sandbox: Sandbox | None, progress: Progress
) -> list[problems.Problem]:
    if selection.tasks.is_humaneval:
        return humaneval_problems()
    if selection.tasks is TaskSet.FRESH:
        return problems.fresh_problems()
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
    seen = set(map(problem_of, trained_on)) & {problem.id for problem in known}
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


def _cut(problem: problems.Problem, tasks: TaskSet) -> list[Task]:
    if tasks in (TaskSet.WHOLE, TaskSet.FRESH, TaskSet.HUMANEVAL):
        return [problem.whole()]
    fill_ins = line_fill_ins(problem) if tasks is TaskSet.HUMANEVAL_HOLES else problem.fill_ins()
    return [task for task in fill_ins if task.rejected or tasks is not TaskSet.WEAK]
