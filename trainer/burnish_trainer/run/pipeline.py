"""One run, from its tasks to the gate's decision."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Adapter, Registry
from burnish.registry.model_choice import current_model
from burnish.registry.runs import Outcome, RunResult, save_failure, save_result, training_lock
from burnish_server.models.choice import Model, resolve_model
from burnish_server.models.files import weights_folder
from burnish_trainer.adapters.export import trainable_fault
from burnish_trainer.data.problem_tasks import problem_split, sandbox_for
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import digest, with_habits
from burnish_trainer.kinds import KINDS
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe, load_recipe, read_recipe_file
from burnish_trainer.run.promotion import promote
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.job import TrainingJob
from burnish_trainer.training.run_folder import Run, new_run_id, unfinished_run

_INTERRUPTED = 130
_USUAL_RECIPE = "personal"


@dataclass(frozen=True)
class TrainingRequest:
    """What was asked for on the command line."""

    recipe: str | None = None
    minutes: float | None = None
    steps: int | None = None
    resume: bool = False


def train(request: TrainingRequest, progress: Progress) -> str:
    """Carry out a run, and give the gate's sentence. Only a launcher's first process has one."""
    if "LOCAL_RANK" in os.environ and os.environ.get("RANK", "0") != "0":
        _assist(request, progress)
        return ""
    with training_lock():
        resumed = _resumed(request) if request.resume else None
        recipe = resumed.recipe if resumed else _recipe_for_the_model(request, progress)
        with sandbox_for(recipe, progress) as sandbox:
            run, parts = (
                (resumed, _tasks_of(resumed)) if resumed else _start(recipe, sandbox, progress)
            )
            return _carry_out(run, parts, sandbox, progress)


def _recipe_for_the_model(request: TrainingRequest, progress: Progress) -> Recipe:
    """A quality recipe's values depend on the model, which `auto` may have yet to choose."""
    changes, model = read_recipe_file(request.recipe or _USUAL_RECIPE), current_model()
    recipe = changes.for_model(model).limited(request.minutes, request.steps)
    if model is None and not KINDS[recipe.kind].is_personal:
        model = resolve_model(None, progress.for_models()).name
        return changes.for_model(model).limited(request.minutes, request.steps)
    return recipe


def _assist(request: TrainingRequest, progress: Progress) -> None:
    """The recipe only says which device to join on, and whether there are tests to run."""
    from burnish_trainer.training.fit import assist

    name = request.recipe or _USUAL_RECIPE
    recipe = unfinished_run().recipe if request.resume else load_recipe(name)
    with sandbox_for(recipe, progress) as sandbox:
        assist(recipe, sandbox, progress)


def _start(recipe: Recipe, sandbox: Sandbox | None, progress: Progress) -> tuple[Run, Split]:
    parent = _parent(recipe, current_model())
    with FeedbackStore() as store:
        mark = store.mark()
    parts = KINDS[recipe.kind].split(
        recipe, set(parent.trained_on if parent else ()), sandbox, progress
    )
    # A model is chosen and fetched only once the records suffice. It may bring a shipped adapter.
    model = resolve_model(None, progress.for_models()).name
    parent = parent or _parent(recipe, model)
    run = Run(
        id=new_run_id(),
        model=model,
        parent=parent.id if parent else None,
        recipe=recipe,
        digest=digest(parts.train),
        train=[task.id for task in parts.train],
        held_out=[task.id for task in parts.held_out],
        inherited=list(parent.trained_on) if parent else [],
        mark=mark,
    )
    return run, parts


def _parent(recipe: Recipe, base: str | None) -> Adapter | None:
    return Registry().active(base) if base and KINDS[recipe.kind].is_personal else None


def _resumed(request: TrainingRequest) -> Run:
    run = unfinished_run()
    named = load_recipe(request.recipe, run.model) if request.recipe else run.recipe
    if named.limited(1, 1) != run.recipe.limited(1, 1):
        raise BurnishError(
            f"run {run.id} began with another recipe than {request.recipe}. "
            "Leave out --recipe to go on with it, or --resume to start anew."
        )
    run.recipe = run.recipe.limited(request.minutes, request.steps)
    if request.minutes:
        run.recipe = run.recipe.limited(request.minutes + run.seconds / 60, None)
    # A run that was stopped at the gate trains on for a higher total, unless it has its verdict.
    if request.steps and run.adapter is None:
        run.trained = run.step >= request.steps or run.seconds >= run.recipe.minutes * 60
    return run


def _tasks_of(run: Run) -> Split:
    wanted = {*run.train, *run.held_out}
    tasks = run.kind.find_tasks(run.recipe, wanted)
    if len(tasks) != len(wanted) or digest(tasks[id_] for id_ in run.train) != run.digest:
        raise BurnishError(
            f"the data of run {run.id} has since been changed or forgotten, so it cannot go on. "
            "Start a new run with `burnish train`."
        )
    return Split([tasks[id_] for id_ in run.train], [tasks[id_] for id_ in run.held_out])


def _carry_out(run: Run, parts: Split, sandbox: Sandbox | None, progress: Progress) -> str:
    try:
        model = resolve_model(run.model, progress.for_models())
        checkpoint = _fit(run, model, parts, sandbox, progress)
        decision = promote(run, checkpoint, model, parts.held_out, progress)
    except KeyboardInterrupt:
        message = f"stopped after step {run.step}. `burnish train --resume` goes on from there."
        if not run.step:
            message = "stopped before its first step had ended, so there is no checkpoint."
        raise BurnishError(message, exit_status=_INTERRUPTED) from None
    except BurnishError as error:
        if run.kind.is_personal:
            save_failure(str(error))
        raise
    run.finish(decision.sentence)
    if run.kind.is_personal:
        outcome: Outcome = "promoted" if decision.promoted else "refused"
        save_result(RunResult(time.time(), outcome, decision.sentence, run.mark))
    return decision.sentence


def _fit(run: Run, model: Model, parts: Split, sandbox: Sandbox | None, progress: Progress) -> Path:
    start = _start_of(run)
    run.save()
    weights = weights_folder(model.name, progress.for_models())
    replayed = problem_split(run.recipe, sandbox, progress).train if run.recipe.rehearse else []
    job = TrainingJob(run, with_habits(parts.train), replayed, model.gguf, weights, start)
    origin = f"step {run.step}" if run.step else run.parent or model.name
    progress.say(
        "loading",
        f"Run {run.id}: {len(parts.train)} tasks to train on and {len(parts.held_out)} held out, "
        f"starting from {origin}.",
    )
    from burnish_trainer.training.fit import lead

    lead(job, sandbox, progress)
    if not run.trained or run.checkpoint is None:
        raise KeyboardInterrupt  # The signal was held back until the checkpoint was written.
    return run.checkpoint


def _start_of(run: Run) -> Path | None:
    """The folder of the adapter that the run goes on from, if it has one."""
    if run.parent is None:
        return None
    parent = Registry().find(run.parent)
    if parent is None:
        raise BurnishError(
            f"run {run.id} goes on from adapter {run.parent}, which has since been removed. "
            "Start a new run with `burnish train`."
        )
    if fault := trainable_fault(parent.folder):
        raise BurnishError(
            f"training cannot go on from adapter {parent.id}, as {fault}. Choose another with "
            "`burnish adapters rollback`, or the base model with `burnish adapters use none`, and "
            "start a new run."
        )
    return parent.folder
