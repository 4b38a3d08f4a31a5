"""A blinded comparison: a person chooses between two completions, not knowing whose they are."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from burnish.commands.printing import say
from burnish.wording import counted
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.intervals import wilson_interval
from burnish_trainer.reporting.excerpts import filled_lines, gap_lines

_QUESTION = "Which would you rather have? [a], [b], [t]ie, [s]kip or [q]uit: "
_ANSWERS = {form: word for word in ("a", "b", "tie", "skip", "quit") for form in (word, word[0])}
_RULE = "-" * 72


@dataclass(frozen=True)
class Pair:
    """`texts` are shown as A and B. `authors` gives the number of each one's candidate."""

    task: Task
    texts: tuple[str, str]
    authors: tuple[int, int]


def blind_pairs(
    tasks: Sequence[Task], texts: Sequence[Sequence[str]], chance: random.Random
) -> list[Pair]:
    """Pairs that differ, shuffled. A problem gives one at most, so that choices are independent."""
    by_problem: dict[str, Pair] = {}
    for task, own in chance.sample(list(zip(tasks, texts, strict=True)), len(tasks)):
        if own[0].rstrip() != own[1].rstrip():
            left, right = chance.sample((0, 1), 2)
            by_problem.setdefault(task.problem, Pair(task, (own[left], own[right]), (left, right)))
    return list(by_problem.values())


def choices(pairs: Sequence[Pair]) -> Iterator[int | None]:
    """Ask about each pair, and give the chosen candidate's number, or None for a tie."""
    for number, pair in enumerate(pairs, 1):
        context = pair.task.context
        say("", f"Pair {number} of {len(pairs)}", _RULE, *gap_lines(context), _RULE)
        for label, text in zip("AB", pair.texts, strict=True):
            say(f"{label}:", *filled_lines(context, text), "")
        answer = _ask()
        if answer == "quit":
            return
        if answer != "skip":
            yield None if answer == "tie" else pair.authors["ab".index(answer)]


def _ask() -> str:
    """The end of the input and Ctrl-C both quit, and keep the choices made so far."""
    while True:
        try:
            typed = input(_QUESTION).strip().lower()
        except (EOFError, KeyboardInterrupt):
            say("")
            return "quit"
        if typed in _ANSWERS:
            return _ANSWERS[typed]


def preference_lines(names: Sequence[str], chosen: Sequence[int | None]) -> list[str]:
    """Whose completions were chosen, and how sure that makes the preference."""
    if not chosen:
        return ["You judged no pair, so there is no preference to tell."]
    votes = Counter(chosen)
    tally = (
        f"Of {counted(len(chosen), 'pair')}, you chose {names[1]} in {votes[1]}, "
        f"{names[0]} in {votes[0]}, and neither in {votes[None]}."
    )
    decided = votes[0] + votes[1]
    if not decided:
        return [tally, "Ties show no preference."]
    low, high = wilson_interval(votes[1], decided)
    winner = names[1] if low > 0.5 else names[0] if high < 0.5 else None
    return [
        tally,
        f"Ties aside, {names[1]} won {votes[1] / decided:.0%} (95%: {low:.0%} to {high:.0%}).",
        f"You prefer {winner}." if winner else "That could be chance: the interval includes 50%.",
    ]
