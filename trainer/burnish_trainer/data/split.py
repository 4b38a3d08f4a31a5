"""Hold out the newest tasks, with no near-duplicate on the other side."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from burnish_trainer.data.tasks import Task

MIN_HELD_OUT = 10
_MAX_HELD_OUT = 200
_HELD_OUT_SHARE = 0.2
_SURROUNDINGS = 200
_ALIKE_PERCENT = 90


@dataclass(frozen=True)
class Split:
    """Both sides are oldest first."""

    train: list[Task]
    held_out: list[Task]


def split(tasks: Sequence[Task], trained_on: Set[str]) -> Split:
    """Split tasks that are oldest first. `trained_on` is what the active adapter has seen.

    A task is not held out if it is like one that was seen or is held out already. Whatever is
    like a held-out task is not trained on.
    """
    wanted = min(max(MIN_HELD_OUT, round(len(tasks) * _HELD_OUT_SHARE)), _MAX_HELD_OUT)
    index = _Index(tasks)
    barred = {number for number, task in enumerate(tasks) if task.id in trained_on}
    held_out: set[int] = set()
    set_aside: set[int] = set()
    for number in reversed(range(len(tasks))):
        if len(held_out) == wanted:
            break
        if number in barred or number in set_aside:
            continue
        alike = index.alike(tasks[number])
        if alike.isdisjoint(barred):
            held_out.add(number)
            set_aside |= alike | {number}
    train = [task for number, task in enumerate(tasks) if number not in set_aside]
    return Split(train, [tasks[number] for number in sorted(held_out)])


class _Index:
    """Tasks are alike if they write nearly the same line after nearly the same text.

    Whole lines are compared, so the records of one line at several cursor positions are alike, and
    so are a block and one of its lines. The same habit in other surroundings is not.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        entries = [(number, *line) for number, task in enumerate(tasks) for line in _lines(task)]
        self._owners = [number for number, _, _ in entries]
        self._above = [above for _, above, _ in entries]
        self._lines = [line for _, _, line in entries]

    def alike(self, task: Task) -> set[int]:
        return {
            self._owners[at]
            for above, line in _lines(task)
            for _, _, at in process.extract(
                line, self._lines, scorer=fuzz.ratio, score_cutoff=_ALIKE_PERCENT, limit=None
            )
            if fuzz.ratio(above, self._above[at]) >= _ALIKE_PERCENT
        }


def _lines(task: Task) -> list[tuple[str, str]]:
    """Each line that the task writes, after the text above it. Spacing is left out."""
    above, _, typed = task.context.prefix[-20 * _SURROUNDINGS :].rpartition("\n")
    above = "".join(above.split())[-_SURROUNDINGS:]
    written = typed + task.kept + task.context.suffix[:_SURROUNDINGS].partition("\n")[0]
    lines = []
    for line in ["".join(line.split()) for line in written.split("\n") if line.strip()] or [""]:
        lines.append((above, line))
        above = (above + line)[-_SURROUNDINGS:]
    return lines
