"""When a run is due."""

import time
from dataclasses import dataclass

import psutil

from burnish.feedback.store import FeedbackStore
from burnish.registry.runs import NEW_RECORDS_NEEDED, RunResult, is_training, last_result
from burnish.system.resources import on_battery

QUIET_MINUTES = 15
BUSY_PERCENT = 30
RETRY_HOURS = 24


@dataclass(frozen=True)
class Situation:
    """Everything that decides whether to train. Times are seconds since 1970."""

    now: float
    new_records: int
    last_suggestion: float | None
    last: RunResult | None
    training: bool
    on_battery: bool
    cpu_percent: float


def observe(sample_seconds: float) -> Situation:
    """Look at the store and the machine, watching the processor for that long."""
    last = last_result()
    with FeedbackStore() as store:
        new_records = store.count_since(last.mark if last else 0)
        newest = store.newest_until(time.time())
    cpu = psutil.cpu_percent(sample_seconds) if new_records >= NEW_RECORDS_NEEDED else 0
    return Situation(time.time(), new_records, newest, last, is_training(), on_battery(), cpu)


def waiting_for(situation: Situation) -> list[str]:
    """What must happen before a run starts. Nothing, if one is due."""
    now, last, typed = situation.now, situation.last, situation.last_suggestion
    missing = NEW_RECORDS_NEEDED - situation.new_records
    conditions = {
        "the run that is under way to end": situation.training,
        f"more feedback: {situation.new_records} of {NEW_RECORDS_NEEDED} new records": missing > 0,
        f"{RETRY_HOURS} hours to pass since the run that failed": (
            last is not None and last.outcome == "failed" and now - last.time < RETRY_HOURS * 3600
        ),
        "mains power": situation.on_battery,
        f"{QUIET_MINUTES} minutes without a suggestion": (
            typed is not None and 0 <= now - typed < QUIET_MINUTES * 60
        ),
        f"an idle processor: it is {situation.cpu_percent:.0f}% busy": (
            situation.cpu_percent > BUSY_PERCENT and not situation.training
        ),
    }
    return [reason for reason, holds in conditions.items() if holds]
