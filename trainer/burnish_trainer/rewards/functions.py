"""What a sample earns: for its format, for being right, and for its quality."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from burnish.quality.reward.judge import judge_completions, judge_finished
from burnish.quality.reward.verdict import Verdict
from burnish_trainer.data.tasks import Task
from burnish_trainer.recipe import Weights
from burnish_trainer.rewards.keystrokes import keystrokes
from burnish_trainer.sandbox import Program, Sandbox

# Unrelated lines of code are up to this alike, by their spaces and brackets alone.
_CHANCE_LIKENESS = 0.5
_NEAR_MISS = 0.25
_WORD_OR_MARK = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class Rewards:
    """None is "not judged"."""

    format: float | None
    correctness: float | None
    quality: float | None

    def total(self, weights: Weights) -> float:
        """The weighted sum of what was judged."""
        return sum(weight * (getattr(self, name) or 0.0) for name, weight in weights)


def judge(task: Task, texts: Sequence[str]) -> list[Verdict]:
    """What each text adds to the task's file. One that has tests is finished, not being typed."""
    prefix, suffix = task.context.prefix, task.context.suffix
    if not task.tests:
        return judge_completions(prefix, suffix, texts, task.context.path)
    verdicts = {text: judge_finished(prefix, suffix, text) for text in dict.fromkeys(texts)}
    return [verdicts[text] for text in texts]


def passes(task: Task, texts: Sequence[str], sandbox: Sandbox | None) -> list[float | None]:
    """1 or 0 for each text by the task's tests, or None if they could not be run on it.

    With no tests or no sandbox nothing is run, and closeness to the kept text stands in.
    """
    if sandbox is None or not task.tests:
        return [closeness(text, task.kept) for text in texts]
    context = task.context
    programs = [Program(context.prefix + text + context.suffix, task.tests) for text in texts]
    return [None if ran.passed is None else float(ran.passed) for ran in sandbox.run(programs)]


def weaknesses(verdict: Verdict) -> set[str]:
    """The rules that a text breaks, beyond matters of taste."""
    return {finding.rule for finding in verdict.added if finding.severity != "info"}


def quality_of(verdict: Verdict) -> float | None:
    """The reward that `quality_reward` gives, or None where nothing could be judged."""
    return verdict.reward if verdict.judged else None


def reward_group(task: Task, texts: Sequence[str]) -> list[Rewards]:
    """The rewards of a group of samples, by what the user kept and refused."""
    kept, *verdicts = judge(task, [task.kept, *texts])
    accepted_weaknesses = weaknesses(kept)
    rewards = []
    for text, verdict in zip(texts, verdicts, strict=True):
        # Repeating the user's weakness earns nothing, however many keys it would save.
        credit = 0.0 if weaknesses(verdict) & accepted_weaknesses else closeness(text, task.kept)
        correctness = credit - _likeness_to_refused(text, task)
        rewards.append(_rewards(_format(task, text, verdict, kept), correctness, verdict))
    return rewards


def reward_tested_group(
    task: Task, texts: Sequence[str], passed: Sequence[float | None]
) -> list[Rewards]:
    """The rewards where tests say what is right. A near miss ranks above a wild one."""
    kept, *verdicts = judge(task, [task.kept, *texts])
    return [
        _rewards(
            _format(task, text, verdict, kept),
            None if right is None else max(right, _NEAR_MISS * _nearness(text, task)),
            verdict,
        )
        for text, verdict, right in zip(texts, verdicts, passed, strict=True)
    ]


def _nearness(text: str, task: Task) -> float:
    """From a half to 1 for a whole attempt. The half lets quality tell failing samples apart.

    The weak answer counts like the clean one, so that only the quality reward prefers either.
    """
    likeness = max((closeness(text, answer) for answer in task.answers), default=0.0)
    return _effort(text, task) * (1 + likeness) / 2


def _effort(text: str, task: Task) -> float:
    """The text's size as a share of the shortest answer's, up to 1.

    Code that leaves the hard part out has no findings, and would otherwise be the best way to fail.
    """
    shortest = min((len(_WORD_OR_MARK.findall(answer)) for answer in task.answers), default=0)
    return min(1.0, len(_WORD_OR_MARK.findall(text)) / max(1, shortest))


def _rewards(form: float | None, correctness: float | None, verdict: Verdict) -> Rewards:
    """Quality counts only in proportion to correctness, or doing nothing would win."""
    quality = quality_of(verdict)
    if quality is None or correctness is None:
        return Rewards(form, correctness, None)
    return Rewards(form, correctness, quality * max(correctness, 0.0))


def should_add_kept(task: Task, texts: Sequence[str], when: str) -> bool:
    """Whether the kept text takes one sample's place, since GRPO learns only what it samples.

    Under "recurring" that is where the text starts with a habit and no sample does.
    """
    if when == "never" or not task.kept or task.kept in texts:
        return False
    if when == "recurring" and any(text.lstrip().startswith(task.habit) for text in texts):
        return False
    return (when == "always" or bool(task.habit)) and is_fit_to_teach(task)


def is_fit_to_teach(task: Task) -> bool:
    """Whether there is kept text, and it is known to have no weakness."""
    (verdict,) = judge(task, [task.kept])
    return bool(task.kept) and verdict.judged and not weaknesses(verdict)


def closeness(text: str, kept: str) -> float:
    """1 for the kept text. Half is for the keys saved, half for being few edits away.

    The edits give a group some spread before any sample is right, and count a missing character
    and a surplus one alike.
    """
    if not kept:
        return 0.0
    best = keystrokes(kept, kept).saved
    saved = keystrokes(text, kept).saved / best if best else float(text == kept)
    return (saved + Levenshtein.normalized_similarity(text, kept)) / 2


def _likeness_to_refused(text: str, task: Task) -> float:
    """1 for the refused suggestion; 0 for a text no more like it than the kept text is."""
    if not task.turned_down:
        return 0.0
    free = max(_CHANCE_LIKENESS, Levenshtein.normalized_similarity(task.kept, task.turned_down))
    return max(0.0, Levenshtein.normalized_similarity(text, task.turned_down) - free) / (1 - free)


def _format(task: Task, text: str, verdict: Verdict, kept: Verdict) -> float | None:
    if not text:
        return float(not task.kept)
    if verdict.breaks_syntax:
        # The user stopped in the middle of something, so a whole statement is not wanted here.
        return None if kept.breaks_syntax else 0.0
    return 1.0 if verdict.judged else None
