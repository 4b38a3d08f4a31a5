"""Problems with unit tests as tasks, for a quality run."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from burnish.prompt.context import Context
from burnish_trainer import problems
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards import closeness
from burnish_trainer.sandbox import Program, Sandbox, SandboxUnavailable, open_sandbox
from burnish_trainer.split import Split
from burnish_trainer.tasks import Task

_WEAK_HOLES_FOR_A_PLAIN_ONE = 3


@contextmanager
def sandbox_for(recipe: Recipe, progress: Progress) -> Iterator[Sandbox | None]:
    """A sandbox, if the recipe has tests to run and this machine can run them safely."""
    try:
        sandbox = open_sandbox() if recipe.tasks == "problems" or recipe.rehearse else None
    except SandboxUnavailable as error:
        sandbox = None
        progress.say("loading", f"{error} Closeness to the clean solution stands in for the tests.")
    try:
        yield sandbox
    finally:
        if sandbox:
            sandbox.close()


def problem_split(recipe: Recipe, sandbox: Sandbox | None, progress: Progress) -> Split:
    """Holes to train on and to hold out. All holes of a problem are on one side."""
    own = problems.read_problems(Path(recipe.problems)) if recipe.problems else []
    faults = problems.unsound(own, sandbox) if sandbox else {}
    for name, fault in faults.items():
        progress.say("loading", f"Leaving out the problem {name!r}: {fault!r}")
    sound = [problem for problem in own if problem.id not in faults]
    tell_of_holeless(sound, progress)
    train, held_out = problems.split([*problems.builtin_problems(), *sound])
    train = train + problems.unlike(problems.drills(), held_out)
    held_out = held_out + problems.unlike(problems.exams(), sound)
    return Split(_holes(train), _holes(held_out))


def tell_of_holeless(own: Sequence[problems.Problem], progress: Progress) -> None:
    """Name the user's problems that give no task, which would otherwise vanish in silence."""
    for problem in own:
        if not problem.holes():
            progress.say(
                "loading",
                f"Leaving out the problem {problem.id!r}: no part of its solution makes a hole. "
                "Add a tempting solution, or a longer line.",
            )


def _holes(chosen: Sequence[problems.Problem]) -> list[Task]:
    """Every hole at a weakness, where quality has a spread, and some others to keep it honest."""
    holes = [hole for problem in chosen for hole in problem.holes()]
    weak = [hole for hole in holes if hole.tempting is not None]
    plain = [hole for hole in holes if hole.tempting is None]
    random.Random(0).shuffle(plain)
    return [
        Task(
            hole.id,
            Context("main.py", hole.prefix, hole.suffix),
            hole.clean,
            tests=hole.tests,
            tempting=hole.tempting or "",
        )
        for hole in weak + plain[: len(weak) // _WEAK_HOLES_FOR_A_PLAIN_ONE]
    ]


def passes(task: Task, texts: Sequence[str], sandbox: Sandbox | None) -> list[float | None]:
    """1 or 0 for each text by the task's tests, or None if they could not be run on it.

    With no sandbox nothing is run, and closeness to the clean text stands in.
    """
    if sandbox is None:
        return [closeness(text, task.kept) for text in texts]
    context = task.context
    programs = [Program(context.prefix + text + context.suffix, task.tests) for text in texts]
    return [None if ran.passed is None else float(ran.passed) for ran in sandbox.run(programs)]
