"""Turning the schedule on and off. `schedule.json` remembers how it was turned on."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.registry.model_choice import requested_model
from burnish.schedule import cron, launchd, systemd, task_scheduler
from burnish.schedule.job import Scheduler, this_job
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder
from burnish.system.known_keys import from_known_keys

SCHEDULERS: dict[str, Scheduler] = {
    "systemd": systemd,
    "cron": cron,
    "launchd": launchd,
    "Task Scheduler": task_scheduler,
}
_PREFERRED = {"darwin": ["launchd"], "win32": ["Task Scheduler"]}
# A scheduler starts its jobs without the variables of the user's shell.
_CARRIED = (
    *(
        "BURNISH_FEEDBACK_MB",
        "BURNISH_GPU",
        "BURNISH_SHIPPED_ADAPTERS",
        "CUDA_VISIBLE_DEVICES",
        "XDG_CACHE_HOME",
    ),
    *("HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"),
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"),
)


@dataclass(frozen=True)
class Setup:
    """The scheduler that has the job, the Python that it runs, and the variables for a run."""

    scheduler: str
    python: str
    environment: dict[str, str]


def read_setup() -> Setup | None:
    """None while the schedule is off."""
    try:
        setup = from_known_keys(Setup, json.loads(_setup_file().read_bytes()))
        return setup if setup.scheduler in SCHEDULERS else None
    except (FileNotFoundError, ValueError, TypeError):
        return None


def turn_on() -> None:
    """Give the job to the first scheduler that this system has."""
    job, names = this_job(), _candidates()
    if not all(word.isprintable() for word in job.command):
        raise BurnishError(
            f"no scheduler takes the control characters in {job.command!r}. Use a plainer path."
        )
    name = next((name for name in names if SCHEDULERS[name].is_available()), None)
    if name is None:
        raise BurnishError(
            f"this machine has no scheduler that Burnish can use ({' or '.join(names)}). "
            "Install one, or have another program call `burnish schedule run` from time to time."
        )
    turn_off()
    try:
        SCHEDULERS[name].install(job)
    except BurnishError:
        with suppress(BurnishError):
            SCHEDULERS[name].remove(job)
        raise
    environment = {key: os.environ[key] for key in _CARRIED if key in os.environ}
    if os.environ.get("BURNISH_MODEL"):
        environment["BURNISH_MODEL"] = requested_model()  # a path is made absolute
    write_atomically(_setup_file(), json.dumps(asdict(Setup(name, job.command[0], environment))))


def turn_off() -> None:
    """Remove the job, from wherever it is."""
    setup, job = read_setup(), this_job()
    for name in _candidates():
        if (setup and setup.scheduler == name) or SCHEDULERS[name].is_installed(job):
            SCHEDULERS[name].remove(job)
    _setup_file().unlink(missing_ok=True)


def _candidates() -> list[str]:
    return _PREFERRED.get(sys.platform, ["systemd", "cron"])


def _setup_file() -> Path:
    return home_folder() / "schedule.json"
