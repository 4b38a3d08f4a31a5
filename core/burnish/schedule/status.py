"""The schedule's state, for the command line and the editor."""

from dataclasses import dataclass
from pathlib import Path

from burnish.registry.runs import NEW_RECORDS_NEEDED, RunResult
from burnish.schedule.conditions import observe, waiting_for
from burnish.schedule.job import this_job
from burnish.schedule.switch import SCHEDULERS, Setup, read_setup

_GLANCE_SECONDS = 0.2


@dataclass(frozen=True)
class ScheduleStatus:
    """`scheduler` is the one that was given the job; `enabled`, whether it can still run it."""

    enabled: bool
    scheduler: str | None
    training: bool
    new_records: int
    records_needed: int
    waiting_for: tuple[str, ...]
    last: RunResult | None


def schedule_status() -> ScheduleStatus:
    """Ask the scheduler, the store and the machine. This blocks for a moment."""
    setup = read_setup()
    enabled = setup is not None and _can_run(setup)
    situation = observe(_GLANCE_SECONDS)
    switch = [] if enabled else ["`burnish schedule on`"]
    return ScheduleStatus(
        enabled=enabled,
        scheduler=setup.scheduler if setup else None,
        training=situation.training,
        new_records=situation.new_records,
        records_needed=NEW_RECORDS_NEEDED,
        waiting_for=(*switch, *waiting_for(situation)),
        last=situation.last,
    )


def _can_run(setup: Setup) -> bool:
    return Path(setup.python).exists() and SCHEDULERS[setup.scheduler].is_installed(this_job())
