"""What the first part of a run imitates, since GRPO can only reinforce what the model samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from burnish.prompt.build import Prompt
from burnish.prompt.sample import tokens_for
from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.rewards import is_fit_to_teach
from burnish_trainer.tasks import Task


@dataclass(frozen=True)
class Lesson:
    """`taught` follows the prompt and `given`. It is empty if there is nothing to learn."""

    given: Sequence[int] = ()
    taught: Sequence[int] = ()


def lesson_for(
    task: Task, prompt: Prompt, vocabulary: Vocabulary, earned: Callable[[list[str]], list[float]]
) -> Lesson:
    """Kept text without a weakness or, of a problem's two answers, what makes one earn more.

    Whole solutions would teach their author's style, and a small model passes fewer tests in it.
    """
    if not task.tests:
        is_fit = is_fit_to_teach(task)
        return Lesson((), tokens_for(prompt, vocabulary, task.kept)) if is_fit else Lesson()
    if not task.tempting:
        return Lesson()
    (low, worse), (high, better) = sorted(zip(earned(task.answers), task.answers, strict=True))
    if low == high:
        return Lesson()
    ours, theirs = (tokens_for(prompt, vocabulary, text) for text in (better, worse))
    start = _shared(ours, theirs)
    end = len(ours) - _shared(ours[start:][::-1], theirs[start:][::-1])
    # One token more teaches where the difference ends.
    return Lesson(ours[:start], ours[start : end + 1])


def _shared(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
