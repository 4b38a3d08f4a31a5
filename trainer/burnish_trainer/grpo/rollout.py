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
from burnish_trainer.exercises import passes
from burnish_trainer.grpo.lessons import lesson_for
from burnish_trainer.grpo.sampling import sample_groups
from burnish_trainer.prompts import prompts_for
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards import Rewards, reward_group, reward_tested_group, should_add_kept
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.tasks import Task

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
    prompt: list[int]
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
    is_imitating: Callable[[], bool]

    def __call__(self, numbers: Sequence[str], trainer: Any) -> dict[str, Any]:
        size = self.recipe.samples
        tasks = [self.tasks[int(number)] for number in numbers[::size]]
        prompts = prompts_for(tasks, self.vocabulary, self.recipe.prompt_tokens)
        if self.is_imitating():
            groups = list(map(self._imitated, tasks, prompts))
            trainer.imitated = [g.has_kept and not n for g in groups for n in range(size)]
        else:
            groups = self._sampled(tasks, prompts, trainer)
            trainer.imitated = ()
        trainer._log_metric("kept_added", fmean(group.has_kept for group in groups))
        return {
            "prompt_ids": [group.prompt for group in groups for _ in range(size)],
            "completion_ids": [tokens for group in groups for tokens in group.completions],
            "logprobs": None,
            "earned": [rewards for group in groups for rewards in group.earned],
        }

    def _imitated(self, task: Task, prompt: Prompt) -> _Group:
        """TRL wants a whole group, with rewards. Only its first row will count."""
        lesson = lesson_for(task, prompt, self.vocabulary, partial(self._totals, task))
        rows = [[*lesson.taught] or [self.vocabulary.end]] * self.recipe.samples
        earned = [Rewards(0.0, 0.0, 0.0)] * len(rows)
        return _Group([*prompt.tokens, *lesson.given], rows, earned, bool(lesson.taught))

    def _sampled(self, tasks: list[Task], prompts: list[Prompt], trainer: Any) -> list[_Group]:
        attempts = list(map(self._attempts, tasks, prompts))
        with trainer.accelerator.autocast():
            sample_groups(trainer.model, [p.tokens for p in prompts], attempts, trainer.temperature)
        started = time.perf_counter()
        groups = list(map(self._judged, tasks, prompts, attempts))
        trainer._log_metric("reward_time", time.perf_counter() - started)
        return groups

    def _attempts(self, task: Task, prompt: Prompt) -> list[_Attempt]:
        lengths = (len(tokens_for(prompt, self.vocabulary, text)) for text in task.answers)
        limit = max(lengths, default=MAX_BLOCK_TOKENS) + _SPARE_TOKENS
        return [_Attempt(task, prompt, self.vocabulary, limit) for _ in range(self.recipe.samples)]

    def _judged(self, task: Task, prompt: Prompt, samples: list[_Attempt]) -> _Group:
        texts, rows = [sample.fitted() for sample in samples], [s.tokens for s in samples]
        adds = should_add_kept(task, texts, self.recipe.add_kept)
        if adds:
            texts[-1], rows[-1] = task.kept, tokens_for(prompt, self.vocabulary, task.kept)
        return _Group([*prompt.tokens], rows, self._rewards(task, texts), adds)

    def _rewards(self, task: Task, texts: list[str]) -> list[Rewards]:
        if task.tests:
            return reward_tested_group(task, texts, passes(task, texts, self.sandbox))
        return reward_group(task, texts)

    def _totals(self, task: Task, texts: list[str]) -> list[float]:
        return [rewards.total(self.recipe.rewards) for rewards in self._rewards(task, texts)]


def reward_function(name: str) -> Callable[..., list[float | None]]:
    """One of the rollout's rewards, in the form that TRL weighs and logs by name."""

    def read(earned: Sequence[Rewards], **_: Any) -> list[float | None]:
        return [getattr(rewards, name) for rewards in earned]

    read.__name__ = name
    return read
