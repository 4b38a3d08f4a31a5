"""A launchd agent, on macOS."""

import os
import plistlib
import shutil
from pathlib import Path

from burnish.schedule.job import EVERY_MINUTES, ScheduledJob, call, require, succeeds
from burnish.system.atomic import write_atomically


def is_available() -> bool:
    """Whether there is a `launchctl` program."""
    return shutil.which("launchctl") is not None


def is_installed(job: ScheduledJob) -> bool:
    """Whether the agent is loaded."""
    return succeeds("launchctl", "print", f"{_domain()}/{job.name}")


def install(job: ScheduledJob) -> None:
    """Write the agent and load it, in place of any earlier one."""
    remove(job)
    agent = {
        "Label": job.name,
        "ProgramArguments": list(job.command),
        "StartInterval": EVERY_MINUTES * 60,
        "Nice": 19,
        "LowPriorityIO": True,
    }
    file = _agent_file(job)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, plistlib.dumps(agent).decode())
    require(call("launchctl", "bootstrap", _domain(), str(file)))


def remove(job: ScheduledJob) -> None:
    """Unload the agent and delete it."""
    if is_installed(job):
        require(call("launchctl", "bootout", f"{_domain()}/{job.name}"))
    _agent_file(job).unlink(missing_ok=True)


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _agent_file(job: ScheduledJob) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{job.name}.plist"
