"""A hunk as the tokens that are served, with the lines among them that are to be learned.

Reading the window costs most of a pass, and it is the project's code too. So its lines are learned
beside the hunk's own, each just once.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from burnish.prompt.build import Prompt
from burnish.prompt.context import Context, Window
from burnish.prompt.sample import tokens_for
from burnish.prompt.vocabulary import Vocabulary
from burnish.secrets.masking import MASK
from burnish_trainer.data.hunks import Hunk, hunks_of
from burnish_trainer.data.near_duplicates import NearDuplicates
from burnish_trainer.data.tasks import Task

# The top of a window has too little before it to be foreseen.
_MIN_CONTEXT_TOKENS = 24
_LINES_COMPARED = 40

# A file, the line above, and the line itself.
_Key = tuple[str, str, str]


@dataclass(frozen=True)
class Line:
    """`number` counts from 1. `tokens` end with the one that ends the line.

    `task` is one that was recorded on the line, if any was.
    """

    number: int
    tokens: range
    task: Task | None


@dataclass(frozen=True)
class HunkExample:
    """`start` is where the window starts in the hunk's text."""

    hunk: Hunk
    start: int
    tokens: tuple[int, ...]
    lines: tuple[Line, ...]

    @property
    def learned_share(self) -> float:
        """How much of a pass over it goes into learning."""
        return sum(len(line.tokens) for line in self.lines) / len(self.tokens)


def hunk_examples(
    tasks: Sequence[Task], held_out: Sequence[Task], vocabulary: Vocabulary, budget: int
) -> list[HunkExample]:
    """Oldest first, like the tasks. A hunk whose lines a newer window teaches is left out."""
    choice = _LineChoice(tasks, held_out)
    hunks = (it for it in reversed(hunks_of(tasks, budget)) if choice.needs(it))
    found = [choice.example(hunk, vocabulary, budget) for hunk in hunks]
    return [example for example in reversed(found) if example.lines]


class _LineChoice:
    """Which lines a window teaches: none twice, and none that is like a held-out one."""

    def __init__(self, tasks: Sequence[Task], held_out: Sequence[Task]) -> None:
        self._tasks = {key: task for task in tasks for key in _keys_of(task)}
        self._taken = {key for task in held_out for key in _keys_of(task)}
        self._held_out = NearDuplicates(held_out)
        self._in_windows: set[_Key] = set()

    def needs(self, hunk: Hunk) -> bool:
        return any(self._in_windows.isdisjoint(_keys_of(task)) for task in hunk.tasks)

    def example(self, hunk: Hunk, vocabulary: Vocabulary, budget: int) -> HunkExample:
        last, first = hunk.tasks[-1], hunk.first_prompt(vocabulary, budget)
        prompt = hunk.prompt_at(len(last.context.prefix), first, vocabulary, budget)
        tokens = (*prompt.tokens, *tokens_for(prompt, vocabulary, last.kept))
        own = {
            number: task
            for task in hunk.tasks
            for number, _ in enumerate(task.kept.split("\n"), 1 + task.context.prefix.count("\n"))
        }
        texts, lines = ["", *hunk.text.split("\n")], []
        for number, span in _line_tokens(prompt, tokens, vocabulary, len(texts) - 1):
            key = (hunk.path, texts[number - 1].strip(), texts[number].strip())
            is_new = key[2] and key not in self._taken and span.start >= _MIN_CONTEXT_TOKENS
            is_wanted = number in own or (is_new and not self._gives_away(texts, number))
            if span and is_wanted and MASK not in texts[number]:
                lines.append(Line(number, span, own.get(number, self._tasks.get(key))))
                self._taken.add(key)
                self._in_windows.update(() if number in own else [key])
        return HunkExample(hunk, _window(prompt).start, tokens, tuple(lines))

    def _gives_away(self, texts: Sequence[str], number: int) -> bool:
        above = "".join(f"{text}\n" for text in texts[max(1, number - _LINES_COMPARED) : number])
        return bool(self._held_out.like_text(Context("", above, ""), texts[number]))


def _keys_of(task: Task) -> Iterator[_Key]:
    context = task.context
    above, typed = ["", *context.prefix.rsplit("\n", 2)][-2:]
    lines = [line.strip() for line in (above, *(typed + task.kept).split("\n"))]
    yield from ((context.path, *pair) for pair in pairwise(lines))
    yield context.path, lines[-2], (lines[-1] + context.suffix[:200].partition("\n")[0]).strip()


def _line_tokens(
    prompt: Prompt, tokens: Sequence[int], vocabulary: Vocabulary, last_line: int
) -> Iterator[tuple[int, range]]:
    """The tokens that start on each line. A fill-in model has the suffix between its two parts."""
    starts = list(accumulate((len(vocabulary.piece(it)) for it in tokens), initial=0))
    data, prefix, window = vocabulary.decode(tokens), prompt.context.prefix, _window(prompt)
    split = max(window.start, window.split)
    above, middle = (
        text.encode(errors="replace") for text in (prefix[window.start : split], prefix[split:])
    )
    middle_at = starts[len(prompt.tokens)] + len(prompt.typed) - len(middle)
    parts = [(split, middle_at, data[middle_at:].split(b"\n"))]
    if above and (above_at := data.rfind(above, 0, middle_at)) >= 0:
        parts.insert(0, (window.start, above_at, above.split(b"\n")[:-1]))
    for offset, at, lines in parts:
        for number, line in enumerate(lines, 1 + prefix.count("\n", 0, offset)):
            first = max(1, bisect_left(starts, at, hi=len(tokens)))
            # Control tokens have no bytes, and stand where the middle starts.
            while first < len(prompt.tokens) and starts[first] == starts[first + 1]:
                first += 1
            at += len(line) + 1
            if number <= last_line:
                yield number, range(first, bisect_left(starts, at, hi=len(tokens)))


def _window(prompt: Prompt) -> Window:
    return prompt.context.window or Window(0, 0, 0)
