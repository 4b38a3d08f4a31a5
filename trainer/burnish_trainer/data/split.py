"""Hold out the newest tasks of each project, with no near-duplicate on the other side."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from burnish.registry.scope import recent_project_key
from burnish_trainer.data.near_duplicates import NearDuplicates
from burnish_trainer.data.tasks import Task

MIN_HELD_OUT = 10
# So many lines show a gain of a tenth.
_FULL_GATE = 1000
_HELD_OUT_SHARE = 0.2
# More lines of one commit or sitting say little more.
_ENOUGH_OF_A_CLUSTER = 25
_DOUBLINGS = 5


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
    for own in (projects := by_project(tasks)).values():
        if len(own) >= MIN_HELD_OUT or len(projects) == 1:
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
        self._index = NearDuplicates(tasks)
        self._barred = trained_on

    def hold_out_of(self, tasks: Sequence[Task]) -> None:
        """A fifth, or a full gate's if as many are left. They spread over the newer half."""
        size = len(tasks)
        wanted = min(
            _FULL_GATE, max(MIN_HELD_OUT, round(size * _HELD_OUT_SHARE), size - _FULL_GATE)
        )
        taken: Counter[str] = Counter()
        # With too few clusters, all of them give more. One that is far larger would decide alone.
        rounds = [(tasks[size // 2 :], _ENOUGH_OF_A_CLUSTER * 2**n) for n in range(_DOUBLINGS)]
        for pool, most in (*rounds, (tasks, size)):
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
