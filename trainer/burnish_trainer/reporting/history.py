"""What can be told of a past run: its state, its metrics, its adapter and its samples.

A run keeps no text. Samples are written again from the problems or from the feedback store, so
that a record which was forgotten cannot come back through a report.
"""

import json
import math
from contextlib import suppress
from dataclasses import dataclass

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish.system.home import home_folder
from burnish_trainer.evaluation.candidates import BASE, CandidateModel, registered
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.evaluation.measurements import Row, sandbox_of
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.evaluation.selection import draw
from burnish_trainer.training.run_folder import Run, read_run

_RUNS_NAMED = 5

Metrics = dict[int, dict[str, float]]


@dataclass(frozen=True)
class Samples:
    """Completions by `before` and by the run's adapter or, if there are none, the `reason`."""

    rows: tuple[Row, ...] = ()
    before: str = BASE
    reason: str = ""


def find_run(id_: str | None) -> Run:
    """The run with this id, or the newest."""
    files = {path.parent.name: path for path in sorted(home_folder("runs").glob("*/run.json"))}
    if not files:
        raise BurnishError("there is no run yet. `burnish train` starts one.")
    if id_ is not None and id_ not in files:
        newest = ", ".join(list(reversed(files))[:_RUNS_NAMED])
        raise BurnishError(f"there is no run {id_!r}. The newest are: {newest}.")
    return read_run(files[id_ or max(files)], "Delete its folder, or name another run.")


def read_metrics(run: Run) -> Metrics:
    """The finite figures of each step, in order. A line that a kill cut short is left out."""
    path = run.folder / "metrics.jsonl"
    steps: Metrics = {}
    for line in path.read_bytes().splitlines() if path.is_file() else []:
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            row = dict(json.loads(line))
            steps[int(row["step"])] = {
                name: value
                for name, value in row.items()
                if isinstance(value, int | float) and math.isfinite(value)
            }
    return dict(sorted(steps.items()))


def adapter_of(run: Run) -> Adapter | None:
    """None if the run is unfinished, or its adapter has been removed."""
    return Registry().find(run.adapter)


def samples_of(run: Run, count: int, completer: Completer) -> Samples:
    """So many of the run's held-out tasks, drawn before any is completed."""
    adapter = adapter_of(run)
    if not count:
        return Samples(reason="None were asked for.")
    if adapter is None:
        state = "has been removed" if run.result else "is made when the run finishes"
        return Samples(reason=f"The run's adapter {state}.")
    try:
        return _written(run, adapter, count, completer)
    except BurnishError as error:
        return Samples(reason=f"They could not be written: {error}")


def _written(run: Run, adapter: Adapter, count: int, completer: Completer) -> Samples:
    held_out = list(run.kind.find_tasks(run.recipe, set(run.held_out)).values())
    if not (tasks := draw(held_out, count, run.recipe.seed)):
        return Samples(reason="The run's held-out tasks have since been changed or forgotten.")
    after = registered(adapter)
    parent = Registry().find(run.parent)
    before = registered(parent) if parent else CandidateModel(BASE, after.model)
    task_set = TaskSet.HOLES if tasks[0].tests else TaskSet.FEEDBACK
    with sandbox_of(task_set, completer.progress) as sandbox:
        rows = Evaluator(completer, sandbox).evaluate([before, after], tasks)
    return Samples(tuple(rows), before.name)
