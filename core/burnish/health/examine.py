"""Every check in turn. One that breaks is a finding, and the others still run."""

from collections.abc import Callable
from functools import partial

from burnish.errors import BurnishError
from burnish.health import learning, scoring, serving
from burnish.health.engine import engine
from burnish.health.part import Part

CHECKS: dict[str, Callable[[], Part]] = {
    "analyzers": scoring.analyzers,
    "settings": scoring.settings,
    "home": learning.home,
    "serve extra": partial(serving.extra, "serve"),
    "train extra": serving.training,
    "engine": engine,
    "model": serving.model,
    "server": serving.server,
    "store": learning.store,
    "adapters": learning.adapters,
    "schedule": learning.schedule,
}


def examine(*, repair: bool = False) -> dict[str, Part]:
    """The state of each part, by name. `repair` is for the engine's check."""
    checks = CHECKS | {"engine": partial(engine, repair=repair)}
    return {name: _run(check) for name, check in checks.items()}


def _run(check: Callable[[], Part]) -> Part:
    try:
        return check()
    except BurnishError as error:
        # Its message gives the cause, then the next step.
        cause, _, step = " ".join(str(error).split()).rpartition(". ")
        return Part("failed", cause or step, step if cause else None)
    except OSError as error:
        return Part("failed", str(error), "Check that path, its permissions and the disk.")
    except Exception as error:  # a broken installation can raise anything
        return Part("failed", f"{type(error).__name__}: {error}", scoring.REINSTALL)
