"""What a sample earns: for its format, for being right, and for its quality."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from burnish.prompt.lexer import without_comment
from burnish.quality.model import figures
from burnish.quality.reward.judge import judge_completions, judge_finished
from burnish.quality.reward.verdict import Verdict
from burnish_trainer.data.hunks import Hunk
from burnish_trainer.data.tasks import Task
from burnish_trainer.recipe import Weights
from burnish_trainer.rewards.keystrokes import keystrokes
from burnish_trainer.sandbox import Program, Sandbox

_NEAR_MISS = 0.25
_STAR_IMPORT = re.compile(r"\bimport \*.*\n")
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


def quality_of(verdict: Verdict) -> float | None:
    """The reward that `quality_reward` gives, or None where nothing could be judged."""
    return verdict.reward if verdict.judged else None


def line_qualities(hunk: Hunk, start: int) -> dict[int, float]:
    """The quality of each line of a hunk's text from an offset on, by the weaknesses that it has.

    Where that much cannot be judged, each task's own text is. Lines that still cannot are left out.
    """
    last = hunk.tasks[-1].context
    # Text that adds a star import is charged for every name that it brings. This one was there.
    start = max((it.end() for it in _STAR_IMPORT.finditer(last.prefix, start)), default=start)
    window = replace(last, prefix=hunk.text[:start])
    return _by_line(Task("", window, hunk.text[start:])) or {
        number: quality for task in hunk.tasks for number, quality in _by_line(task).items()
    }


def _by_line(task: Task) -> dict[int, float]:
    (verdict,) = judge(task, [task.kept])
    if not verdict.judged or verdict.breaks_syntax:
        return {}
    weak = [finding for finding in verdict.added if finding.severity != "info"]
    return {
        number: figures.reward(
            figures.penalty(it for it in weak if it.line <= number <= it.end_line)
        )
        for number, _ in enumerate(task.kept.split("\n"), 1 + task.context.prefix.count("\n"))
    }


def reward_tested_group(
    task: Task, texts: Sequence[str], passed: Sequence[float | None]
) -> list[Rewards]:
    """The rewards where tests say what is right. A near miss ranks above a wild one."""
    return [
        _rewards(task, text, verdict, right)
        for text, verdict, right in zip(texts, judge(task, texts), passed, strict=True)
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
    return min(1.0, _size(text) / max(1, min(map(_size, task.answers), default=0)))


def _size(code: str) -> int:
    """Its words and marks, comments aside."""
    return sum(len(_WORD_OR_MARK.findall(without_comment(line))) for line in code.split("\n"))


def _rewards(task: Task, text: str, verdict: Verdict, passed: float | None) -> Rewards:
    """Quality counts only in proportion to correctness, or doing nothing would win.

    Most whole functions fail, and their findings would count for little. There effort will do.
    """
    form, quality = _format(text, verdict), quality_of(verdict)
    if passed is None:
        return Rewards(form, None, None)
    correctness = max(passed, _NEAR_MISS * _nearness(text, task))
    share = max(correctness, _effort(text, task)) if task.is_whole else correctness
    return Rewards(form, correctness, None if quality is None else quality * share)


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


def _format(text: str, verdict: Verdict) -> float | None:
    return float(bool(text) and not verdict.breaks_syntax) if verdict.judged or not text else None
