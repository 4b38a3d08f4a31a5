"""A systemd user timer."""

from pathlib import Path

from platformdirs.unix import Unix

from burnish.schedule.job import DESCRIPTION, EVERY_MINUTES, ScheduledJob, call, require, succeeds
from burnish.system.atomic import write_atomically

_SERVICE = """[Unit]
Description={description}

[Service]
Type=oneshot
ExecStart={command}
Nice=19
IOSchedulingClass=idle
"""
_TIMER = """[Unit]
Description={description}

[Timer]
OnCalendar=*:0/{minutes}

[Install]
WantedBy=timers.target
"""


def is_available() -> bool:
    """Whether this user has a service manager running, which containers and some logins lack."""
    return succeeds("systemctl", "--user", "show-environment")


def is_installed(job: ScheduledJob) -> bool:
    """Whether the timer is enabled."""
    return succeeds("systemctl", "--user", "is-enabled", f"{job.name}.timer")


def install(job: ScheduledJob) -> None:
    """Write the two units and start the timer."""
    service, timer = _units(job)
    service.parent.mkdir(parents=True, exist_ok=True)
    program, *arguments = job.command
    # Variables are expanded in the arguments, but not in the program's name.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    command = " ".join(map(_quoted, words))
    write_atomically(service, _SERVICE.format(description=DESCRIPTION, command=command))
    write_atomically(timer, _TIMER.format(description=DESCRIPTION, minutes=EVERY_MINUTES))
    require(call("systemctl", "--user", "daemon-reload"))
    require(call("systemctl", "--user", "enable", "--now", timer.name))


def remove(job: ScheduledJob) -> None:
    """Stop the timer and delete the units."""
    service, timer = _units(job)
    if is_installed(job):
        require(call("systemctl", "--user", "disable", "--now", timer.name))
    timer.unlink(missing_ok=True)
    service.unlink(missing_ok=True)
    call("systemctl", "--user", "daemon-reload")


def _units(job: ScheduledJob) -> tuple[Path, Path]:
    folder = Unix().user_config_path / "systemd" / "user"
    return folder / f"{job.name}.service", folder / f"{job.name}.timer"


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'
