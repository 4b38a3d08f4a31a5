"""A task's prompt, the same in training and at the gate."""

from collections.abc import Sequence
from functools import cache

from burnish.prompt.build import Prompt, build_prompt
from burnish.prompt.context import Context
from burnish.prompt.vocabulary import Vocabulary
from burnish.prompt.window import with_held_window
from burnish.system.gpu import gpu_memory
from burnish_server.inference.tuning import MAX_BUDGET, MIN_BUDGET
from burnish_trainer.data.tasks import Task

_NEAR_CHARACTERS = 400
_CPU_BUDGET = 512


def prompt_for(task: Task, vocabulary: Vocabulary, limit: int | None) -> Prompt:
    """The prompt that was served at this place, unless there was none or it is too long."""
    return build_prompt(task.context, vocabulary, _budget(task, limit))


def prompts_for(tasks: Sequence[Task], vocabulary: Vocabulary, limit: int | None) -> list[Prompt]:
    """The prompts of neighbouring tasks.

    A record a few lines below the one before is seen through the same window, as if the editor had
    held it still. Their prompts then start alike, and are read once.
    """
    prompts: list[Prompt] = []
    for task in tasks:
        context = task.context
        if prompts and not task.tests and _follows(prompts[-1].context, context):
            context = with_held_window(prompts[-1].context, context) or context
        prompts.append(build_prompt(context, vocabulary, _budget(task, limit)))
    return prompts


def _follows(earlier: Context, later: Context) -> bool:
    distance = len(later.prefix) - len(earlier.prefix)
    return earlier.path == later.path and 0 <= distance <= _NEAR_CHARACTERS


def record_budget(limit: int | None) -> int:
    """The most tokens in the prompt of a record."""
    return min(limit or _longest_affordable(), MAX_BUDGET)


def _budget(task: Task, limit: int | None) -> int:
    return min(limit or MIN_BUDGET, MAX_BUDGET) if task.tests else record_budget(limit)


@cache
def _longest_affordable() -> int:
    """The editor reads a long window once, in pauses. Here each hunk pays for its own."""
    return MAX_BUDGET if gpu_memory() else _CPU_BUDGET
