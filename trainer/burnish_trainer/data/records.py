"""The user's records as tasks, if there are enough of them."""

from collections.abc import Iterator, Set

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish_trainer.data.split import MIN_HELD_OUT, Split, split
from burnish_trainer.data.tasks import Task, task_from

RECORDS_NEEDED = 40
_MIN_TO_TRAIN_ON = 10
NEWEST_USED = 5000
_HOW_TO_GET_MORE = (
    "Keep editing with suggestions on, or make records from your own commits with "
    "`burnish feedback mine REPO`."
)


def feedback_tasks(newest: int | None = None) -> Iterator[Task]:
    """The records' tasks, oldest first. What was kept with one base model teaches any other."""
    with FeedbackStore() as store:
        yield from filter(None, map(task_from, store.records(last=newest, unseen=False)))


def feedback_split(trained_on: Set[str]) -> Split:
    """The tasks to train on and to hold out. `trained_on` is what the active adapter has seen."""
    tasks = list(feedback_tasks(NEWEST_USED))
    if len(tasks) < RECORDS_NEEDED:
        raise _too_few(
            f"you have {len(tasks)} with kept or refused text, and a run needs {RECORDS_NEEDED}"
        )
    parts = split(tasks, trained_on)
    if len(parts.held_out) < MIN_HELD_OUT:
        raise _too_few(
            f"of your {len(tasks)}, {len(parts.held_out)} are unlike each other and new to the "
            f"active model, and the gate needs {MIN_HELD_OUT} such to hold out"
        )
    if len(parts.train) < _MIN_TO_TRAIN_ON:
        raise _too_few(
            f"of your {len(tasks)}, {len(parts.train)} are unlike those held out for the gate, and "
            f"a run needs {_MIN_TO_TRAIN_ON} such to train on"
        )
    return parts


def _too_few(figures: str) -> BurnishError:
    return BurnishError(f"too few records to train: {figures}. {_HOW_TO_GET_MORE}", exit_status=1)
