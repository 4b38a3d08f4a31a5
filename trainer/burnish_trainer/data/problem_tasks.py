"""Problems with unit tests as tasks, for a quality run."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from burnish_trainer.data import problems
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import Task
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.sandbox import Limits, Sandbox, SandboxUnavailable, open_sandbox

_WEAK_TASKS_FOR_A_PLAIN_ONE = 3

_Problems = tuple[problems.Problem, ...]


def sandbox_for(recipe: Recipe, progress: Progress) -> AbstractContextManager[Sandbox | None]:
    """A sandbox, if the recipe has tests to run and this machine can run them safely."""
    has_tests = recipe.tasks == "problems" or recipe.rehearse
    return sandbox_if_safe(Limits(), progress) if has_tests else nullcontext()


@contextmanager
def sandbox_if_safe(limits: Limits, progress: Progress) -> Iterator[Sandbox | None]:
    """A sandbox or, with the reason told, None."""
    try:
        opened: AbstractContextManager[Sandbox | None] = open_sandbox(limits)
    except SandboxUnavailable as error:
        opened = nullcontext()
        progress.say("loading", f"{error} No test is run: closeness to the clean text stands in.")
    with opened as sandbox:
        yield sandbox


def problem_split(recipe: Recipe, sandbox: Sandbox | None, progress: Progress) -> Split:
    """Tasks to train on and to hold out. All tasks of a problem are on one side."""
    own = sound_problems(Path(recipe.problems), sandbox, progress) if recipe.problems else []
    tell_of_taskless([] if recipe.whole else own, progress)
    shipped = [
        problems.builtin_problems(),
        problems.train_only_problems(),
        problems.held_out_problems(),
    ]
    taken = {problem.id for problem in own}
    for name in sorted(taken & {problem.id for group in shipped for problem in group}):
        progress.say("loading", f"Your problem {name!r} replaces the built-in one of that id.")
    kept = (tuple(problem for problem in group if problem.id not in taken) for group in shipped)
    return _split(whole_functions if recipe.whole else _fill_ins, tuple(own), *kept)


def held_out_tasks(*, whole: bool = False) -> list[Task]:
    """The held-out side of the built-in problems, which takes less time than both."""
    chosen = problems.split(problems.builtin_problems())[1] + problems.held_out_problems()
    return whole_functions(chosen) if whole else _fill_ins(chosen)


def whole_functions(chosen: Sequence[problems.Problem]) -> list[Task]:
    """Each problem's whole body, with the tempting one as its rejected answer."""
    return [replace(it.whole(), rejected=(it.tempting or "").strip()) for it in chosen]


@lru_cache(maxsize=1)
def _split(
    cut: Callable[[Sequence[problems.Problem]], list[Task]],
    own: _Problems,
    built_in: _Problems,
    train_only_problems: _Problems,
    held_out_problems: _Problems,
) -> Split:
    train, held_out = problems.split([*built_in, *own])
    train = train + problems.unlike(train_only_problems, held_out)
    held_out = held_out + problems.unlike(held_out_problems, own)
    return Split(cut(train), cut(held_out))


def sound_problems(
    file: Path, sandbox: Sandbox | None, progress: Progress
) -> list[problems.Problem]:
    """The user's problems, less those whose tests would teach the wrong thing, which are named."""
    own = problems.read_problems(file)
    faults = problems.unsound(own, sandbox) if sandbox else {}
    for name, fault in faults.items():
        progress.say("loading", f"Leaving out the problem {name!r}: {fault!r}")
    return [problem for problem in own if problem.id not in faults]


def tell_of_taskless(own: Sequence[problems.Problem], progress: Progress) -> None:
    """Name the user's problems that give no task, which would otherwise vanish in silence."""
    for problem in own:
        if not problem.fill_ins():
            progress.say(
                "loading",
                f"Leaving out the problem {problem.id!r}: no part of its solution makes a task. "
                "Add a tempting solution, or a longer line.",
            )


def _fill_ins(chosen: Sequence[problems.Problem]) -> list[Task]:
    """Every task at a weakness, where quality has a spread, and some others to keep it honest."""
    tasks = [task for problem in chosen for task in problem.fill_ins()]
    weak = [task for task in tasks if task.rejected]
    plain = [task for task in tasks if not task.rejected]
    random.Random(0).shuffle(plain)
    return weak + plain[: len(weak) // _WEAK_TASKS_FOR_A_PLAIN_ONE]
