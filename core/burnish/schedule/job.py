"""The job that a scheduler is given, and what each scheduler must be able to do with it."""

import hashlib
import os
import subprocess
import sys
from dataclasses import dataclass
from typing import Protocol

from burnish.errors import BurnishError
from burnish.system.home import home_folder

EVERY_MINUTES = 30
DESCRIPTION = "Burnish: train on new feedback when the machine is idle"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class ScheduledJob:
    """A command to run every `EVERY_MINUTES`. Each home folder has a job of its own name."""

    name: str
    command: tuple[str, ...]


class Scheduler(Protocol):
    """A module that speaks to one system scheduler. Installing or removing twice is harmless."""

    def is_available(self) -> bool: ...
    def is_installed(self, job: ScheduledJob) -> bool: ...
    def install(self, job: ScheduledJob) -> None: ...
    def remove(self, job: ScheduledJob) -> None: ...


def this_job() -> ScheduledJob:
    """The job for this home folder and this installation."""
    home = str(home_folder())
    name = f"burnish-train-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
    # -P keeps a `burnish` folder in the scheduler's working folder from being imported.
    return ScheduledJob(
        name, (sys.executable, "-P", "-m", "burnish", "schedule", "run", "--home", home)
    )


def call(*command: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run a scheduler's program. One that is missing or hangs has failed."""
    try:
        return subprocess.run(
            command,
            input=feed,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env={**os.environ, "LC_ALL": "C"},
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, b"", str(error).encode())


def succeeds(*command: str) -> bool:
    """Whether a scheduler's program says yes."""
    return call(*command).returncode == 0


def require(done: subprocess.CompletedProcess[bytes]) -> bytes:
    """The output of a call that must have worked."""
    if done.returncode:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise BurnishError(
            f"`{' '.join(done.args)}` failed: {cause}. Fix that, or run `burnish train` by hand."
        )
    return done.stdout
