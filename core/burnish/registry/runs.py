"""What the trainer and the schedule tell each other: who is training, and the last result."""

import json
import shutil
import time
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from burnish.errors import BurnishError
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder
from burnish.system.known_keys import from_known_keys

# New records with kept text that make a scheduled run worth its time.
NEW_RECORDS_NEEDED = 200

Outcome = Literal["promoted", "refused", "failed"]


@dataclass(frozen=True)
class RunResult:
    """How a run ended. `mark` is `FeedbackStore.mark()` from before it read its records."""

    time: float
    outcome: Outcome
    summary: str
    mark: int


@dataclass(frozen=True)
class RunState:
    """As much of a run as can be read without the trainer. `step` is that of its checkpoint."""

    folder: Path
    kind: str
    step: int
    is_finished: bool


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
    """Note the end of a run on the user's feedback."""
    write_atomically(home_folder() / "last-run.json", json.dumps(asdict(result)))


def save_failure(summary: str) -> None:
    """Note a run that failed. It has used no records up, so the last mark stays."""
    last = last_result()
    save_result(RunResult(time.time(), "failed", summary, last.mark if last else 0))


def last_result() -> RunResult | None:
    """The last result saved, if there is one that can be read."""
    try:
        stored = json.loads((home_folder() / "last-run.json").read_bytes())
        return from_known_keys(RunResult, stored)
    except (FileNotFoundError, ValueError, TypeError):
        return None


def run_ids() -> list[str]:
    """The runs that have a folder, oldest first."""
    return sorted(state.parent.name for state in home_folder().glob("runs/*/run.json"))


def unfinished_run_state() -> RunState | None:
    """The latest run or, if that has its result, one of the other kind that it interrupted."""
    latest = next(filter(None, map(_state_of, reversed(run_ids()))), None)
    if latest and not latest.is_finished:
        return latest
    return max(paused_runs(), key=lambda run: run.folder, default=None)


def paused_runs() -> list[RunState]:
    """The runs that have a checkpoint and no result."""
    ids = {found.parent.name for found in home_folder().glob("runs/*/checkpoint-*")}
    return [run for run in map(_state_of, ids) if run and not run.is_finished]


def _state_of(id_: str) -> RunState | None:
    folder = home_folder() / "runs" / id_
    with suppress(OSError, ValueError, KeyError, TypeError):
        run = json.loads((folder / "run.json").read_bytes())
        kind = "personal" if run["recipe"]["tasks"] == "feedback" else "quality"
        return RunState(folder, kind, int(run["step"]), run["result"] is not None)
    return None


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
