"""One run, from its tasks to the gate's decision."""

import os
import time
from pathlib import Path

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish.registry.runs import Outcome, RunResult, save_failure, save_result, training_lock
from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_server.models.choice import Model, resolve_model
from burnish_server.models.files import weights_folder
from burnish_trainer.adapters.export import trainable_fault
from burnish_trainer.data.problem_tasks import problem_split, sandbox_for
from burnish_trainer.data.records import commits_of
from burnish_trainer.data.split import Split, by_project
from burnish_trainer.data.tasks import digest
from burnish_trainer.kinds import KINDS
from burnish_trainer.kinds.kind import Scope, quality_ancestor
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe, load_recipe
from burnish_trainer.run.promotion import promote
from burnish_trainer.run.request import TrainingRequest
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.job import TrainingJob
from burnish_trainer.training.run_folder import Run, new_run_id, unfinished_run

_INTERRUPTED = 130


def train(request: TrainingRequest, progress: Progress) -> str:
    """Carry out a run, and give the gate's two lines. Only a launcher's first process has any."""
    if "LOCAL_RANK" in os.environ and os.environ.get("RANK", "0") != "0":
        _assist(request, progress)
        return ""
    with training_lock():
        resumed = _resumed(request) if request.resume else None
        recipe = resumed.recipe if resumed else _recipe_for_the_model(request, progress)
        if request.history:
            request.history.store(progress)
        with sandbox_for(recipe, progress) as sandbox:
            if resumed:
                return _carry_out(resumed, _tasks_of(resumed), sandbox, progress)
            run, parts = _start(recipe, request.scope(), sandbox, progress)
            return _carry_out(run, parts, sandbox, progress)


def _recipe_for_the_model(request: TrainingRequest, progress: Progress) -> Recipe:
    """A quality recipe's values depend on the model, which `auto` may have yet to choose."""
    changes, model = request.recipe_file(), current_model()
    recipe = request.recipe_for(changes, model)
    if model is None and not KINDS[recipe.kind].is_personal:
        return request.recipe_for(changes, resolve_model(None, progress.for_models()).name)
    return recipe


def _assist(request: TrainingRequest, progress: Progress) -> None:
    """The recipe only says which device to join on, and whether there are tests to run."""
    from burnish_trainer.training.fit import assist

    recipe = unfinished_run().recipe if request.resume else request.recipe_file().for_model(None)
    with sandbox_for(recipe, progress) as sandbox:
        assist(recipe, sandbox, progress)


def _start(
    recipe: Recipe, scope: Scope, sandbox: Sandbox | None, progress: Progress
) -> tuple[Run, Split]:
    with FeedbackStore() as store:
        mark = store.mark()
    parts = KINDS[recipe.kind].split(recipe, scope, sandbox, progress)
    # A model is chosen and fetched only once the records suffice.
    model = resolve_model(None, progress.for_models()).name
    parent = _parent(model, parts, scope) if KINDS[recipe.kind].is_personal else None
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
        commits=sorted(commits_of(parts.train).union(parent.commits if parent else ())),
    )
    return run, parts


def _parent(base: str, parts: Split, scope: Scope) -> Adapter | None:
    """The adapter of the project that has most of the tasks.

    One that is made for a single project may be shared, so it starts with no other's code in it.
    """
    projects = by_project(parts.train)
    served = Registry().active_in(base, max(projects, key=lambda it: len(projects[it])))
    return served if scope.project is None else quality_ancestor(served)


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
    return "\n".join(decision.lines)


def _fit(run: Run, model: Model, parts: Split, sandbox: Sandbox | None, progress: Progress) -> Path:
    start = _start_of(run)
    run.save()
    weights = weights_folder(model.name, progress.for_models())
    replayed = problem_split(run.recipe, sandbox, progress).train if run.recipe.rehearse else []
    items = run.kind.items(parts, run.recipe, LlamaVocabulary.load(model.gguf))
    job = TrainingJob(run, items, replayed, model.gguf, weights, start)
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
