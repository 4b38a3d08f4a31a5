"""Sample a group for each task as the server would, and reward it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from burnish.prompt.build import Prompt
from burnish.prompt.sample import MAX_BLOCK_TOKENS, Sample, tokens_for
from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.data.prompts import prompts_for
from burnish_trainer.data.tasks import Task
from burnish_trainer.kinds import KINDS
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.functions import (
    Rewards,
    should_add_kept,
)
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.examples import SupervisedExample, example_for
from burnish_trainer.training.sampling import sample_groups

# A batch takes as long as its longest sample, and one that runs on is seldom right.
_SPARE_TOKENS = 10


class _Attempt(Sample):
    """A sample that is broken off once the rest of it could earn nothing."""

    def __init__(self, task: Task, prompt: Prompt, vocabulary: Vocabulary, limit: int) -> None:
        super().__init__(prompt, vocabulary, limit)
        self._task = task

    def push(self, token: int) -> None:
        """The typist takes no line after a wrong one. Tests may pass whatever the lines are."""
        super().push(token)
        if self.has_whole_line and not self._task.tests:
            self.done |= not self._task.kept.startswith(self.text.rpartition("\n")[0])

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
    """TRL's `rollout_func`. The data set's prompts are indexes into `tasks`."""

    tasks: Sequence[Task]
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

    def examples(self, numbers: Sequence[str]) -> list[SupervisedExample]:
        """The supervised examples of the same tasks."""
        focus = self.recipe.focus
        found = (
            example_for(task, prompt, self.vocabulary, partial(self._totals, task), focus)
            for task, prompt in zip(*self._batch(numbers), strict=True)
        )
        return [example for example in found if example]

    def _batch(self, numbers: Sequence[str]) -> tuple[list[Task], list[Prompt]]:
        tasks = [self.tasks[int(number)] for number in numbers[:: self.recipe.samples]]
        return tasks, prompts_for(tasks, self.vocabulary, self.recipe.prompt_tokens)

    def _attempts(self, task: Task, prompt: Prompt) -> list[_Attempt]:
        lengths = (len(tokens_for(prompt, self.vocabulary, text)) for text in task.answers)
        limit = max(lengths, default=MAX_BLOCK_TOKENS) + _SPARE_TOKENS
        return [_Attempt(task, prompt, self.vocabulary, limit) for _ in range(self.recipe.samples)]

    def _judged(self, task: Task, prompt: Prompt, samples: list[_Attempt]) -> _Group:
        texts, rows = [sample.fitted() for sample in samples], [s.tokens for s in samples]
        adds = should_add_kept(task, texts, self.recipe.add_kept)
        if adds:
            texts[-1], rows[-1] = task.kept, tokens_for(prompt, self.vocabulary, task.kept)
        return _Group(rows, self._rewards(task, texts), adds)

    def _rewards(self, task: Task, texts: list[str]) -> list[Rewards]:
        return KINDS[self.recipe.kind].rewards(task, texts, self.sandbox)

    def _totals(self, task: Task, texts: list[str]) -> list[float]:
        return [rewards.total(self.recipe.rewards) for rewards in self._rewards(task, texts)]


def reward_function(name: str) -> Callable[..., list[float | None]]:
    """One of the rollout's rewards, in the form that TRL weighs and logs by name."""

    def read(earned: Sequence[Rewards], **_: Any) -> list[float | None]:
        return [getattr(rewards, name) for rewards in earned]

    read.__name__ = name
    return read
