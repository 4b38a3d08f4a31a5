"""What a run trains on, in which order."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from burnish_trainer.data.tasks import Task
from burnish_trainer.kinds import KINDS
from burnish_trainer.recipe import Recipe
from burnish_trainer.training.run_folder import Run

# The order of a run's tasks is laid out before its first step.
MAX_DRAWN = 1_000_000


@dataclass(frozen=True)
class TrainingJob:
    """All that a training process needs. `start` is the adapter to go on from, if any.

    `replayed` are fill-in tasks in problems, which keep a personal adapter from losing its quality.
    """

    run: Run
    tasks: list[Task]
    replayed: list[Task]
    gguf: Path
    weights: Path
    start: Path | None

    def steps(self, groups: int) -> int:
        """The length of the run, with `groups` tasks in a batch over all processes."""
        recipe = self.run.recipe
        batches = math.ceil(recipe.passes * len(self.tasks) / groups / (1 - recipe.rehearse))
        return min(recipe.steps or batches * recipe.updates, MAX_DRAWN // groups * recipe.updates)

    def drawn(self, groups: int, how_many: int) -> list[Task]:
        """The first tasks of the run, in order."""
        own, others = self.tasks, self.replayed
        others = random.Random(self.run.digest).sample(others, len(others))
        return [
            own[number] if number < len(own) else others[number % len(others)]
            for number in islice(task_order(self.run.recipe, len(own), groups), how_many)
        ]


def task_order(recipe: Recipe, tasks: int, groups: int) -> Iterator[int]:
    """The tasks to draw, without end, for batches of `groups`. Each pass has a new order.

    A batch of feedback is of neighbouring records, which share most of their prompt. Numbers from
    `tasks` up stand for the problems that are replayed between such batches.
    """
    chance = random.Random(recipe.seed)
    stretch = groups if KINDS[recipe.kind].is_personal else 1
    replayed = count(tasks)
    owed = 0.0
    while True:
        shift = chance.randrange(tasks)
        starts = range(shift, shift + tasks, stretch)
        for start in chance.sample(starts, len(starts)):
            yield from (number % tasks for number in range(start, start + stretch))
            owed += recipe.rehearse / (1 - recipe.rehearse)
            while owed >= 1:
                owed -= 1
                yield from islice(replayed, stretch)


def reached(run: Run) -> set[str]:
    """The ids of the run's own tasks that it had drawn at its checkpoint."""
    order = task_order(run.recipe, len(run.train), int(run.hardware.get("groups", 1)))
    return {run.train[number] for number in islice(order, run.visited) if number < len(run.train)}
