"""Sample a group for each problem as the server would, and reward it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from burnish.prompt.build import Prompt
from burnish.prompt.sample import Sample
from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.data.hunk_examples import HunkExample
from burnish_trainer.data.prompts import prompts_for
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.bodies import Body
from burnish_trainer.kinds.kind import Item
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.functions import Rewards, passes, reward_tested_group
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.examples import SupervisedExample, answer_tokens, example_for
from burnish_trainer.training.sampling import sample_groups

# A batch takes as long as its longest sample, and one that runs on is seldom right.
_SPARE_TOKENS = 10


class _Attempt(Sample):
    def fitted(self) -> str:
        """A line that the limit broke off counts too: the editor would show it."""
        if len(self.tokens) == self._limit and not self._ended:
            return self.text.rstrip()
        return super().fitted()


@dataclass(frozen=True)
class _Group:
    completions: list[list[int]]
    earned: list[Rewards]
    has_kept: bool


@dataclass(frozen=True)
class Rollout:
    """TRL's `rollout_func`. The data set's prompts are indexes into `items`."""

    items: Sequence[Item]
    vocabulary: Vocabulary
    recipe: Recipe
    sandbox: Sandbox | None

    def __call__(self, numbers: Sequence[str], trainer: Any) -> dict[str, Any]:
        tasks, prompts = self._batch(numbers)
        attempts = list(map(self._attempts, tasks, prompts))
        with trainer.accelerator.autocast():
            sample_groups(trainer.model, [p.tokens for p in prompts], attempts, trainer.temperature)
        started = time.perf_counter()
        groups = list(map(self._judged, tasks, prompts, attempts))
        trainer.log_rollout_figure("reward_time", time.perf_counter() - started)
        trainer.log_rollout_figure("kept_added", fmean(group.has_kept for group in groups))
        return {
            "prompt_ids": [list(p.tokens) for p in prompts for _ in range(self.recipe.samples)],
            "completion_ids": [tokens for group in groups for tokens in group.completions],
            "logprobs": None,
            "earned": [rewards for group in groups for rewards in group.earned],
        }

    def hunks(self, numbers: Sequence[str]) -> list[HunkExample]:
        """A batch has hunks or problems, never both. Hunks need no rollout."""
        return [item for item in self._items(numbers) if isinstance(item, HunkExample)]

    def examples(self, numbers: Sequence[str]) -> list[SupervisedExample]:
        """The supervised examples of the same problems."""
        found = (
            example_for(task, prompt, self.vocabulary, partial(self._totals, task))
            for task, prompt in zip(*self._batch(numbers), strict=True)
        )
        return [example for example in found if example]

    def _items(self, numbers: Sequence[str]) -> list[Item]:
        return [self.items[int(number)] for number in numbers[:: self.recipe.samples]]

    def _batch(self, numbers: Sequence[str]) -> tuple[list[Task], list[Prompt]]:
        tasks = [item for item in self._items(numbers) if isinstance(item, Task)]
        return tasks, prompts_for(tasks, self.vocabulary, self.recipe.prompt_tokens)

    def _attempts(self, task: Task, prompt: Prompt) -> list[Sample]:
        limit = max(len(self.vocabulary.encode(text)) for text in task.answers) + _SPARE_TOKENS
        attempt = Body if task.is_whole else _Attempt
        return [attempt(prompt, self.vocabulary, limit) for _ in range(self.recipe.samples)]

    def _judged(self, task: Task, prompt: Prompt, samples: list[Sample]) -> _Group:
        texts, rows = [sample.fitted() for sample in samples], [s.tokens for s in samples]
        adds = self.recipe.add_kept == "always" and task.kept not in texts
        if adds:
            texts[-1] = task.kept
            rows[-1] = answer_tokens(task, prompt, self.vocabulary, task.kept)
        return _Group(rows, self._rewards(task, texts), adds)

    def _rewards(self, task: Task, texts: list[str]) -> list[Rewards]:
        return reward_tested_group(task, texts, passes(task, texts, self.sandbox))

    def _totals(self, task: Task, texts: list[str]) -> list[float]:
        return [rewards.total(self.recipe.rewards) for rewards in self._rewards(task, texts)]


def reward_function(name: str) -> Callable[..., list[float | None]]:
    """One of the rollout's rewards, in the form that TRL weighs and logs by name."""

    def read(earned: Sequence[Rewards], **_: Any) -> list[float | None]:
        return [getattr(rewards, name) for rewards in earned]

    read.__name__ = name
    return read
