"""One run, from its tasks to the gate's decision."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from burnish.errors import BurnishError
from burnish.store.adapters import Adapter, Registry
from burnish.store.feedback import FeedbackStore
from burnish.store.model_choice import current_model
from burnish.store.runs import RunResult, save_result, training_lock
from burnish_server.models.choice import Model, resolve_model
from burnish_server.models.files import weights_folder
from burnish_trainer.exercises import problem_split, sandbox_for
from burnish_trainer.export import TRAINABLE_FILES
from burnish_trainer.feedback import feedback_split, feedback_tasks
from burnish_trainer.job import Job
from burnish_trainer.progress import Progress
from burnish_trainer.promotion import Contest, promote
from burnish_trainer.recipe import Recipe, load_recipe
from burnish_trainer.runs import Run, new_run_id, unfinished_run
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.split import Split
from burnish_trainer.tasks import digest, with_habits

_INTERRUPTED = 130


@dataclass(frozen=True)
class Request:
    """What was asked for on the command line."""

    recipe: str | None = None
    minutes: float | None = None
    steps: int | None = None
    resume: bool = False

    def load(self) -> Recipe:
        """The recipe that it names, under its limits."""
        recipe = load_recipe(self.recipe or "personal", current_model())
        return recipe.limited(self.minutes, self.steps)


def train(request: Request, progress: Progress) -> str:
    """Carry out a run, and give the gate's sentence. Only a launcher's first process has one."""
    if "LOCAL_RANK" in os.environ and os.environ.get("RANK", "0") != "0":
        _assist(unfinished_run().recipe if request.resume else request.load(), progress)
        return ""
    with training_lock():
        resumed = _resumed(request) if request.resume else None
        recipe = resumed.recipe if resumed else _recipe_for_the_model(request, progress)
        with sandbox_for(recipe, progress) as sandbox:
            holes = problem_split(recipe, sandbox, progress) if recipe.kind == "quality" else None
            run, parts = (
                (resumed, _tasks_of(resumed, holes)) if resumed else _start(recipe, holes, progress)
            )
            return _carry_out(run, parts, sandbox, progress)


def _recipe_for_the_model(request: Request, progress: Progress) -> Recipe:
    """A quality recipe's values depend on the model, which `auto` may have yet to choose."""
    if request.load().kind == "quality" and current_model() is None:
        resolve_model(None, progress.for_models())
    return request.load()


def _assist(recipe: Recipe, progress: Progress) -> None:
    from burnish_trainer.grpo.fit import assist

    with sandbox_for(recipe, progress) as sandbox:
        assist(recipe, sandbox, progress)


def _start(recipe: Recipe, holes: Split | None, progress: Progress) -> tuple[Run, Split]:
    parent = _parent(recipe, current_model())
    with FeedbackStore() as store:
        mark = store.mark()
    parts = holes or feedback_split(set(parent.trained_on if parent else ()))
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
    return Registry().active(base) if base and recipe.kind == "personal" else None


def _resumed(request: Request) -> Run:
    run = unfinished_run()
    if request.recipe and request.load().limited(1, 1) != run.recipe.limited(1, 1):
        raise BurnishError(
            f"run {run.id} began with another recipe than {request.recipe}. "
            "Leave out --recipe to go on with it, or --resume to start anew."
        )
    run.recipe = run.recipe.limited(request.minutes, request.steps)
    if request.minutes:
        run.recipe = run.recipe.limited(request.minutes + run.seconds / 60, None)
    run.trained |= bool(request.steps and run.step >= request.steps)
    return run


def _tasks_of(run: Run, holes: Split | None) -> Split:
    wanted = {*run.train, *run.held_out}
    every = holes.train + holes.held_out if holes else feedback_tasks()
    tasks = {task.id: task for task in every if task.id in wanted}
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
        decision = promote(checkpoint, Contest(run, model, parts.held_out, sandbox, progress))
    except KeyboardInterrupt:
        raise BurnishError(
            f"stopped after step {run.step}. `burnish train --resume` goes on from there.",
            exit_status=_INTERRUPTED,
        ) from None
    except BurnishError as error:
        _tell_schedule(run, "failed", str(error))
        raise
    run.finish(decision.sentence)
    _tell_schedule(run, "promoted" if decision.promoted else "refused", decision.sentence)
    return decision.sentence


def _tell_schedule(run: Run, outcome: Literal["promoted", "refused", "failed"], text: str) -> None:
    if run.recipe.kind == "personal":
        save_result(RunResult(time.time(), outcome, text, run.mark))


def _fit(run: Run, model: Model, parts: Split, sandbox: Sandbox | None, progress: Progress) -> Path:
    start = _trainable(Registry().get(run.parent)) if run.parent else None
    run.save()
    weights = weights_folder(model.name, progress.for_models())
    rehearsed = problem_split(run.recipe, sandbox, progress).train if run.recipe.rehearse else []
    job = Job(run, with_habits(parts.train), rehearsed, model.gguf, weights, start)
    origin = f"step {run.step}" if run.step else run.parent or model.name
    progress.say(
        "loading",
        f"Run {run.id}: {len(parts.train)} tasks to train on and {len(parts.held_out)} held out, "
        f"starting from {origin}.",
    )
    from burnish_trainer.grpo.fit import lead

    lead(job, sandbox, progress)
    if not run.trained or run.checkpoint is None:
        raise KeyboardInterrupt  # The signal was held back until the checkpoint was written.
    return run.checkpoint


def _trainable(adapter: Adapter) -> Path:
    for name in TRAINABLE_FILES:
        if not (adapter.folder / name).is_file():
            raise BurnishError(
                f"adapter {adapter.id} has no {name}, so training cannot go on from it. "
                "Run `burnish adapters use none` to start from the base model."
            )
    return adapter.folder
