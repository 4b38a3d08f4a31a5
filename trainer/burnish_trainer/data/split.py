"""Hold out the newest tasks of each project, with no near-duplicate on the other side."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from burnish.registry.scope import recent_project_key
from burnish_trainer.data.tasks import Task

MIN_HELD_OUT = 10
# So many lines show a gain of a tenth.
_FULL_GATE = 1000
_HELD_OUT_SHARE = 0.2
# More lines of one commit or sitting say little more.
_ENOUGH_OF_A_CLUSTER = 25
_SURROUNDINGS = 200
_ALIKE_PERCENT = 90


@dataclass(frozen=True)
class Split:
    """Both sides are oldest first."""

    train: list[Task]
    held_out: list[Task]


def by_project(tasks: Iterable[Task]) -> dict[str, list[Task]]:
    """The tasks of each project, in their order."""
    projects: dict[str, list[Task]] = {}
    for task in tasks:
        projects.setdefault(recent_project_key(task.context.path), []).append(task)
    return projects


def split(tasks: Sequence[Task], trained_on: Set[str]) -> Split:
    """Split tasks that are oldest first. `trained_on` is what the served adapters have seen.

    A task is not held out if it is like one that was seen or is held out already. Whatever is
    like a held-out task is not trained on, nor the rest of its commit or sitting, unless that
    would cost more than half of the rest.
    """
    chooser = _Chooser(tasks, trained_on)
    for own in by_project(tasks).values():
        chooser.hold_out_of(own)
    held_out = [task for task in tasks if task.id in chooser.held_out]
    unlike = [task for task in tasks if task.id not in chooser.set_aside]
    judged = {task.cluster for task in held_out}
    apart = [task for task in unlike if task.cluster not in judged]
    return Split(apart if 2 * len(apart) >= len(unlike) else unlike, held_out)


class _Chooser:
    def __init__(self, tasks: Sequence[Task], trained_on: Set[str]) -> None:
        self.held_out: set[str] = set()
        self.set_aside: set[str] = set()
        self._index = _Index(tasks)
        self._barred = trained_on

    def hold_out_of(self, tasks: Sequence[Task]) -> None:
        """A fifth, or a full gate's if as many are left. They spread over the newer half."""
        size = len(tasks)
        wanted = min(
            _FULL_GATE, max(MIN_HELD_OUT, round(size * _HELD_OUT_SHARE), size - _FULL_GATE)
        )
        taken: Counter[str] = Counter()
        for pool, most in ((tasks[size // 2 :], _ENOUGH_OF_A_CLUSTER), (tasks, size)):
            for task in reversed(pool):
                if taken.total() < wanted and taken[task.cluster] < most and self._take(task):
                    taken[task.cluster] += 1

    def _take(self, task: Task) -> bool:
        if task.id in self._barred or task.id in self.set_aside:
            return False
        if not (alike := self._index.alike(task)).isdisjoint(self._barred):
            return False
        self.held_out.add(task.id)
        self.set_aside |= alike | {task.id}
        return True


class _Index:
    """Tasks are alike if they write nearly the same line after nearly the same text.

    Whole lines are compared, so the records of one line at several cursor positions are alike, and
    so are a block and one of its lines. The same habit in other surroundings is not.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        entries = [(task.id, *line) for task in tasks for line in _lines(task)]
        self._owners = [id_ for id_, _, _ in entries]
        self._above = [above for _, above, _ in entries]
        self._lines = [line for _, _, line in entries]

    def alike(self, task: Task) -> set[str]:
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
