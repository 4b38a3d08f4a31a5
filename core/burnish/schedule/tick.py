"""What the scheduler's job does: start `burnish train` at the lowest priority, if it is due."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from burnish.registry.runs import RunResult, is_training, last_result, run_ids, save_failure
from burnish.schedule.conditions import observe, waiting_for
from burnish.schedule.switch import read_setup
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder

TRAIN = (sys.executable, "-P", "-m", "burnish", "train")
_SAMPLE_SECONDS = 5.0
_REFUSED = 2


def train_if_due() -> str:
    """Wait for the run to end, and say what happened."""
    situation = observe(_SAMPLE_SECONDS)
    if reasons := waiting_for(situation):
        return f"No run is due. Waiting for {'; '.join(reasons)}."
    status, last_words = _go_on_or_start(situation.last)
    result = last_result()
    if result is not None and result != situation.last:
        _marker().unlink(missing_ok=True)
        return result.summary
    if is_training():
        _marker().unlink(missing_ok=True)
        return "Another run had started first."
    # The trainer left no result: it could not start, or was killed.
    if not _runs_since_marker():
        _marker().unlink(missing_ok=True)
    summary = f"`burnish train` ended with status {status}: {last_words} (see {_log()})"
    save_failure(summary)
    return summary


def _go_on_or_start(last: RunResult | None) -> tuple[int, str]:
    """Resume the schedule's own run if a reboot or a kill cut it off, and none has begun since."""
    if _runs_since_marker() == 1:
        status, last_words = _train("--resume")
        if status != _REFUSED or last_result() != last:
            return status, last_words
    write_atomically(_marker(), max(run_ids(), default=""))
    return _train()


def _runs_since_marker() -> int:
    with suppress(FileNotFoundError):
        before = _marker().read_text(encoding="utf-8", errors="replace")
        return sum(id_ > before for id_ in run_ids())
    return 0


def _marker() -> Path:
    """It names the newest run from before the schedule's, until that has a result."""
    return home_folder() / "schedule.unfinished"


def _log() -> Path:
    return home_folder() / "schedule.log"


def _train(*options: str) -> tuple[int, str]:
    setup = read_setup()
    environment = {**os.environ, **(setup.environment if setup else {})}
    log = _log()
    write_atomically(log, "")
    with log.open("ab") as output:
        child = subprocess.Popen(
            [*TRAIN, *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            # On Windows an environment's python.exe starts the real one before `nice` is called.
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
        )
        with suppress(psutil.Error):  # it has ended already
            psutil.Process(child.pid).nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        status = child.wait()
    text = log.read_text(encoding="utf-8", errors="replace").strip()
    message = text.rpartition("burnish: ")[2] if "burnish: " in text else text.rpartition("\n")[2]
    return status, " ".join(message.split())[:500]
