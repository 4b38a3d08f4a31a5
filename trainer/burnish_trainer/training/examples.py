"""Problems as supervised examples: GRPO can only reinforce what the model samples."""

from collections.abc import Callable
from dataclasses import dataclass

from burnish.prompt.build import Prompt
from burnish.prompt.sample import Sample, tokens_for
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.slots import shared_length
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.bodies import Body

_KL_TOKENS_BEFORE = 10
_KL_TOKENS_AFTER = 16
# A longer difference is a rewrite, which carries over to other code less well than a small fix.
_TOKENS_AT_FULL_WEIGHT = 5


@dataclass(frozen=True)
class SupervisedExample:
    """The `tokens` at `targets` are to be learned, each with this `weight`.

    At `kl_at`, a KL penalty keeps the model close to the base model.
    """

    tokens: tuple[int, ...]
    targets: range
    kl_at: tuple[int, ...] = ()
    weight: float = 1.0


def answer_tokens(task: Task, prompt: Prompt, vocabulary: Vocabulary, text: str) -> list[int]:
    """The tokens of the sample that gives this answer."""
    return tokens_for(prompt, vocabulary, text, Body if task.is_whole else Sample)


def example_for(
    task: Task, prompt: Prompt, vocabulary: Vocabulary, earned: Callable[[list[str]], list[float]]
) -> SupervisedExample | None:
    """A whole function is taught whole: its fix alone is lost on a model that starts otherwise."""
    if not task.is_whole:
        return _fix_example(task, prompt, vocabulary, earned)
    tokens = (*prompt.tokens, *answer_tokens(task, prompt, vocabulary, task.kept))
    return SupervisedExample(tokens, range(len(prompt.tokens), len(tokens)))


def _fix_example(
    task: Task, prompt: Prompt, vocabulary: Vocabulary, earned: Callable[[list[str]], list[float]]
) -> SupervisedExample | None:
    """Of a gap's two answers only the fix is taught. The code around it gets a KL penalty.

    Taught whole answers, a small model takes on their author's style. Taught bare fixes, it adds
    them everywhere. Either way it passes fewer tests.
    """
    if not task.rejected:
        return None
    (low, worse), (high, better) = sorted(zip(earned(task.answers), task.answers, strict=True))
    if low == high:
        return None
    ours, theirs = (
        (*prompt.tokens, *answer_tokens(task, prompt, vocabulary, text)) for text in (better, worse)
    )
    start = shared_length(ours, theirs)
    # One token more teaches where the fix ends.
    end = min(len(ours), len(ours) - shared_length(ours[start:][::-1], theirs[start:][::-1]) + 1)
    if start == end:
        return None
    tokens = ours[: end + _KL_TOKENS_AFTER]
    first_kl = max(1, len(prompt.tokens) - _KL_TOKENS_BEFORE)
    kl_at = (*range(first_kl, start), *range(end, len(tokens)))
    return SupervisedExample(
        tokens, range(start, end), kl_at, min(1.0, _TOKENS_AT_FULL_WEIGHT / (end - start))
    )
