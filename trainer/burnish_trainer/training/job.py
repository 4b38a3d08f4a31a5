"""What a run trains on, in which order."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.data.prompts import prompt_for
from burnish_trainer.data.tasks import Task
from burnish_trainer.kinds.kind import Item
from burnish_trainer.recipe import Recipe
from burnish_trainer.training.run_folder import Run

# The order of a run's tasks is laid out before its first step.
MAX_DRAWN = 1_000_000


@dataclass(frozen=True)
class TrainingJob:
    """All that a training process needs. `start` is the adapter to go on from, if any.

    `items` have their weights. `replayed` are fill-in tasks in problems, which keep a personal
    adapter from losing its quality.
    """

    run: Run
    items: dict[Item, float]
    replayed: list[Task]
    gguf: Path
    weights: Path
    start: Path | None

    def drawn(self, groups: int, how_many: int) -> list[Item]:
        """The first items of the run, in order, for batches of `groups` over all processes."""
        own, others = list(self.items), self.replayed
        others = random.Random(self.run.digest).sample(others, len(others))
        order = item_order(self.run.recipe, list(self.items.values()), groups)
        return [
            own[number] if number < len(own) else others[number % len(others)]
            for number in islice(order, how_many)
        ]


def steps_for(recipe: Recipe, items: int, groups: int) -> int:
    """The length of a run, with `groups` of its items in a batch over all processes."""
    batches = math.ceil(recipe.passes * items / groups / (1 - recipe.rehearse))
    return min(recipe.steps or batches * recipe.updates, MAX_DRAWN // groups * recipe.updates)


def lengths_of(items: Iterable[Item], vocabulary: Vocabulary, recipe: Recipe) -> list[int]:
    """The tokens of each hunk, or of each problem's prompt."""
    return [
        len(
            (
                prompt_for(it, vocabulary, recipe.prompt_tokens) if isinstance(it, Task) else it
            ).tokens
        )
        for it in items
    ]


def item_order(recipe: Recipe, weights: Sequence[float], groups: int) -> Iterator[int]:
    """The items to draw, without end. Each pass takes every one, in a new weighted order.

    Numbers past the last item stand for the problems that are replayed, in batches of their own.
    """
    chance = random.Random(recipe.seed)
    own = (
        number
        for _ in count()
        for number in sorted(range(len(weights)), key=lambda it: chance.expovariate(weights[it]))
    )
    replayed = count(len(weights))
    owed = 0.0
    while True:
        yield from islice(own, groups)
        owed += recipe.rehearse / (1 - recipe.rehearse)
        while owed >= 1:
            owed -= 1
            yield from islice(replayed, groups)
