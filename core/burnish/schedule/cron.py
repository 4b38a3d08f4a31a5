"""One line in the user's crontab. Every other line is kept byte for byte."""

import os
import shlex
import shutil

from burnish.schedule.job import EVERY_MINUTES, ScheduledJob, call, require


def is_available() -> bool:
    """Whether there is a `crontab` program."""
    return shutil.which("crontab") is not None


def is_installed(job: ScheduledJob) -> bool:
    """Whether the job's line is there, and not commented out."""
    lines = call("crontab", "-l").stdout.split(b"\n")
    return any(line.endswith(_label(job)) and not line.startswith(b"#") for line in lines)


def install(job: ScheduledJob) -> None:
    """Add the job's line, in place of any earlier one."""
    command = shlex.join(job.command).replace("%", "\\%")  # to cron, a bare % is a line end
    line = os.fsencode(f"*/{EVERY_MINUTES} * * * * {command} >/dev/null 2>&1") + _label(job)
    _write([*_other_lines(job), line])


def remove(job: ScheduledJob) -> None:
    """Take the job's line out."""
    if is_installed(job):
        _write(_other_lines(job))


def _label(job: ScheduledJob) -> bytes:
    return f" # {job.name}".encode()


def _other_lines(job: ScheduledJob) -> list[bytes]:
    listed = call("crontab", "-l")
    if listed.returncode and any(s in listed.stderr for s in (b"no crontab", b"can't open")):
        return []
    # After any other failure, writing would wipe a table that could not be read.
    table = require(listed).removesuffix(b"\n")
    return [line for line in table.split(b"\n") if table and not line.endswith(_label(job))]


def _write(lines: list[bytes]) -> None:
    require(call("crontab", "-", feed=b"".join(line + b"\n" for line in lines)))
