"""A task in Windows' Task Scheduler."""

import shutil
import subprocess
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from burnish.schedule.job import DESCRIPTION, EVERY_MINUTES, ScheduledJob, call, require, succeeds

# As XML, since a command given on the command line may have only 261 characters.
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{description}</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>true</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <Priority>9</Priority>
  </Settings>
  <Actions><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


def is_available() -> bool:
    """Whether there is a `schtasks` program."""
    return shutil.which("schtasks") is not None


def is_installed(job: ScheduledJob) -> bool:
    """Whether the task exists."""
    return succeeds("schtasks", "/Query", "/TN", job.name)


def task_definition(job: ScheduledJob, program: str) -> str:
    """The task's XML. By default Windows would kill a run when the power is unplugged."""
    return _TASK.format(
        description=DESCRIPTION,
        minutes=EVERY_MINUTES,
        program=escape(program),
        arguments=escape(subprocess.list2cmdline(job.command[1:])),
    )


def install(job: ScheduledJob) -> None:
    """Create the task, in place of any earlier one."""
    windowless = Path(job.command[0]).with_name("pythonw.exe")
    task = task_definition(job, str(windowless) if windowless.exists() else job.command[0])
    with TemporaryDirectory() as folder:
        file = Path(folder) / "task.xml"
        file.write_text(task, encoding="utf-16")
        require(call("schtasks", "/Create", "/F", "/TN", job.name, "/XML", str(file)))


def remove(job: ScheduledJob) -> None:
    """Delete the task."""
    if is_installed(job):
        require(call("schtasks", "/Delete", "/F", "/TN", job.name))
