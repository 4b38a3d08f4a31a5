"""What the trainer and the schedule tell each other: who is training, and the last result."""

import json
import shutil
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from burnish.errors import BurnishError
from burnish.store.home import home_folder, write_atomically

# New records with kept text that make a scheduled run worth its time.
NEW_RECORDS_NEEDED = 200


@dataclass(frozen=True)
class RunResult:
    """How a run ended. `mark` is `FeedbackStore.mark()` from before it read its records."""

    time: float
    outcome: Literal["promoted", "refused", "failed"]
    summary: str
    mark: int


@contextmanager
def training_lock() -> Iterator[None]:
    """Hold the right to train. The system frees it when the process ends, however it ends."""
    lock = _lock()
    try:
        lock.acquire(timeout=1)  # long enough to outlast another process's `is_training`
    except Timeout as error:
        raise BurnishError(
            "another training run is under way. Wait for it; `burnish schedule status` shows it."
        ) from error
    try:
        yield
    finally:
        lock.release()


def is_training() -> bool:
    """Whether any process holds the training lock."""
    try:
        with _lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def save_result(result: RunResult) -> None:
    """Note the end of a run on the user's feedback. One that failed has used no records up."""
    if result.outcome == "failed":
        result = replace(result, mark=last.mark if (last := last_result()) else 0)
    write_atomically(home_folder() / "last-run.json", json.dumps(asdict(result)))


def last_result() -> RunResult | None:
    """The last result saved, if there is one that can be read."""
    try:
        return RunResult(**json.loads((home_folder() / "last-run.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def run_ids() -> list[str]:
    """The runs that have a folder, oldest first."""
    return sorted(state.parent.name for state in home_folder().glob("runs/*/run.json"))


def drop_checkpoints(record_ids: Set[str]) -> None:
    """Delete the weights of unfinished runs, unless they are known not to use these records."""
    for checkpoint in list(home_folder().glob("runs/*/checkpoint-*")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            run = json.loads(checkpoint.with_name("run.json").read_bytes())
            if record_ids.isdisjoint(run["train"] + run["inherited"]):
                continue
        shutil.rmtree(checkpoint)


def drop_personal_runs() -> None:
    """Delete all under `runs`, but for the runs that are known to have learned from problems."""
    for folder in list(home_folder().glob("runs/*/")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if json.loads((folder / "run.json").read_bytes())["recipe"]["tasks"] == "problems":
                continue
        shutil.rmtree(folder, ignore_errors=True)


def _lock() -> BaseFileLock:
    return FileLock(home_folder() / "training.lock", mode=0o600)
