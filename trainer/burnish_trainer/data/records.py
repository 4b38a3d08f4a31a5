"""The user's records as tasks, if there are enough of them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace

from burnish.errors import BurnishError
from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.scope import recent_project_key
from burnish_trainer.data.split import MIN_HELD_OUT, Split, by_project, split
from burnish_trainer.data.tasks import Task, task_from

RECORDS_NEEDED = 40
NEWEST_USED = 8000
_MIN_TO_TRAIN_ON = 10
_PAUSE_SECONDS = 1800
_COMMIT = "commit "
_HOW_TO_GET_MORE = (
    "Keep editing with suggestions on, or learn from a repository's commits with "
    "`burnish train --mine REPO`, and from everyone's there with `--all-authors`."
)


def feedback_tasks(newest: int | None = None, project: str | None = None) -> list[Task]:
    """The records' tasks, oldest first. What was kept with one base model teaches any other."""
    return list(tasks_from(stored_records(newest, project)))


def stored_records(newest: int | None, project: str | None) -> Iterable[Record]:
    """The newest of one project, or of all, oldest first."""
    with FeedbackStore() as store:
        if project is None:
            yield from store.records(last=newest, unseen=False)
            return
        own = (it for it in store.records(unseen=False) if recent_project_key(it.path) == project)
        yield from deque(own, maxlen=newest)


def commits_of(tasks: Iterable[Task]) -> set[str]:
    """The clusters that are commits."""
    return {task.cluster for task in tasks if task.cluster.startswith(_COMMIT)}


def tasks_from(records: Iterable[Record]) -> Iterator[Task]:
    """Each with its commit, which is known by its time, or with its sitting."""
    began = latest = 0.0
    for record in records:
        # A line that was typed with no suggestion is `mined` too, but only git counts in seconds.
        if record.outcome == "mined" and record.time % 1 == 0:
            cluster = f"{_COMMIT}{record.time}"
        else:
            began = record.time if record.time - latest > _PAUSE_SECONDS else began
            latest, cluster = record.time, f"sitting {began}"
        if task := task_from(record):
            yield replace(task, cluster=cluster)


def checked_split(tasks: Sequence[Task], trained_on: Set[str]) -> Split:
    """The tasks to train on and to hold out. `trained_on` is what the served adapters have seen."""
    if len(tasks) < RECORDS_NEEDED:
        raise _too_few(
            f"you have {len(tasks)} with kept or refused text, and a run needs {RECORDS_NEEDED}"
        )
    parts = split(tasks, trained_on)
    if (most := max(map(len, by_project(parts.held_out).values()), default=0)) < MIN_HELD_OUT:
        raise _too_few(
            f"of your {len(tasks)}, {most} are unlike each other and new to the active model in "
            f"any one project, and the gate needs {MIN_HELD_OUT} such to hold out"
        )
    if len(parts.train) < _MIN_TO_TRAIN_ON:
        raise _too_few(
            f"of your {len(tasks)}, {len(parts.train)} are unlike those held out for the gate, and "
            f"a run needs {_MIN_TO_TRAIN_ON} such to train on"
        )
    return parts


def _too_few(figures: str) -> BurnishError:
    return BurnishError(f"too few records to train: {figures}. {_HOW_TO_GET_MORE}", exit_status=1)
