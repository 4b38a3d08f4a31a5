"""The command-line options that `eval`, `review` and `report` share. Nothing heavy is imported."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class TaskSet(StrEnum):
    """docs/evaluation.md describes each."""

    HOLES = "holes"
    WEAK = "weak"
    EXAMS = "exams"
    WHOLE = "whole"
    FRESH = "fresh"
    HUMANEVAL = "humaneval"
    HUMANEVAL_HOLES = "humaneval-holes"
    FEEDBACK = "feedback"

    @property
    def is_humaneval(self) -> bool:
        """Whether the problems come from the `human-eval` package."""
        return self in (TaskSet.HUMANEVAL, TaskSet.HUMANEVAL_HOLES)


Names = Annotated[
    list[str] | None,
    Argument(
        metavar="[CANDIDATE]...",
        help="base, active, an adapter's id or folder, or a model. "
        "Default: the base model and its active or newest adapter.",
    ),
]
Tasks = Annotated[TaskSet, Option(help="The held-out tasks to use.")]
Problems = Annotated[
    Path | None, Option(metavar="FILE", help="Cut the tasks from your own JSON Lines problems.")
]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Use this many tasks, at random.")]
Seed = Annotated[int, Option(help="Decides which tasks --limit takes.")]
Threads = Annotated[
    int | None, Option(min=1, max=512, envvar="BURNISH_THREADS", help="Default: one a core.")
]
