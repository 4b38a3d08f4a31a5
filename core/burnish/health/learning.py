"""The parts that learning from the user needs."""

import os
import shlex
import shutil

from burnish.feedback.store import FeedbackStore
from burnish.health.part import Part
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish.registry.scope import projects_in_words
from burnish.schedule.status import schedule_status
from burnish.system.home import home_folder

_LITTLE_SPACE = 1e9
_OTHERS = 0o077


def home() -> Part:
    """Whether the home folder can be written to, and has room."""
    folder = home_folder()
    if not os.access(folder, os.W_OK):
        return Part("failed", f"{folder} is read-only", "Set BURNISH_HOME to a folder of yours.")
    free = shutil.disk_usage(folder).free
    detail = f"{folder}, {free / 1e9:.1f} GB free"
    if free < _LITTLE_SPACE:
        return Part("warning", detail, "Free some space for models and training.")
    return Part("ok", detail)


def store() -> Part:
    """Check every page of the feedback database."""
    with FeedbackStore() as feedback:
        feedback.database.verify()
        detail = f"records: {feedback.totals().records:,}"
    if damaged := feedback.database.set_aside_files():
        detail += f"; a damaged store was set aside as {damaged[-1]}"
        return Part("warning", detail, "Its whole records were copied then, so you may delete it.")
    if os.name == "posix" and feedback.path.stat().st_mode & _OTHERS:
        fix = shlex.join(["chmod", "600", str(feedback.path)])
        return Part("warning", f"{detail}; other users may read them", fix)
    if feedback.paused:
        return Part("warning", f"{detail}; recording is paused", "`burnish feedback resume`")
    return Part("ok", f"{detail}; recording is on")


def adapters() -> Part:
    """Whether the adapters that were chosen are whole."""
    registry, base = Registry(), current_model()
    served = registry.served(base) if base else {None: None}
    for id_ in filter(None, dict.fromkeys(served.values())):
        if (adapter := registry.find(id_)) is None:
            return Part("failed", f"{id_} is missing or damaged", "`burnish adapters rollback`")
        if not adapter.is_shipped:  # its GGUF is made, or made again, when the model loads
            adapter.verify()
    if damaged := registry.damaged():
        return Part("warning", f"{damaged[0]} is not a whole adapter", "Delete that folder.")
    active = "; ".join(
        (id_ or "none") + ("" if where is None else f" in {projects_in_words([where])}")
        for where, id_ in served.items()
    )
    return Part("ok", f"{len(registry.list())} kept; active: {active}")


def schedule() -> Part:
    """Whether scheduled training can run, and how its last run went."""
    status = schedule_status()
    if status.scheduler and not status.enabled:
        detail = f"{status.scheduler} has lost the job, or the Python that it ran is gone"
        return Part("failed", detail, "`burnish schedule on`")
    if status.last and status.last.outcome == "failed":
        detail = f"the last run failed: {status.last.summary}"
        return Part("warning", detail, "Fix that, then run `burnish train`.")
    if not status.enabled:
        return Part("ok", "off; `burnish schedule on` trains while the machine is idle")
    reasons = "; ".join(status.waiting_for) or "the next check"
    return Part("ok", f"on, through {status.scheduler}; waiting for {reasons}")
