"""Take in an adapter from another machine, through this machine's gate. It needs no torch."""

import shutil
import tempfile
from collections.abc import Set
from pathlib import Path

from burnish.errors import BurnishError
from burnish.registry.adapters import Adapter, Registry, is_own_id, records_among
from burnish.registry.model_choice import current_model
from burnish.registry.runs import training_lock
from burnish.system.home import home_folder
from burnish_server.convert.adapter import convert_adapter
from burnish_server.inference.engine import Engine
from burnish_server.models.choice import Model, resolve_model
from burnish_trainer.adapters.bundle import Description, unpack_bundle
from burnish_trainer.adapters.export import GGUF
from burnish_trainer.data.problem_tasks import problem_split, sandbox_for
from burnish_trainer.data.problems import problem_of
from burnish_trainer.data.records import NEWEST_USED, feedback_tasks
from burnish_trainer.data.split import MIN_HELD_OUT, split
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.run.promotion import challenge


def import_bundle(bundle: Path, progress: Progress) -> list[str]:
    """Keep the bundle's adapter, serve it if it wins here, and give the lines to print."""
    registry = Registry()
    with training_lock(), _scratch() as scratch:
        draft = Path(scratch)
        described = unpack_bundle(bundle, draft)
        if known := registry.find(described.id):
            return [_already_here(known)]
        model = _model_for(described, progress)
        _convert(bundle, draft, model)

        def decide(baseline: Adapter | None) -> Decision:
            evaluator = Evaluator(model, draft / GGUF, baseline, progress)
            judge = _on_records if described.kind == "personal" else _on_problems
            return judge(evaluator, set(described.trained_on))

        decision = challenge(model.name, described.kind, decide)
        adapter = registry.add(
            draft,
            id_=described.id if is_own_id(described.id) else None,
            base=model.name,
            kind=described.kind,
            parent=described.parent,
            threshold=decision.threshold,
            gate=decision.as_json(),
            trained_on=described.trained_on,
        )
        if decision.promoted:
            registry.activate(model.name, adapter.id)
    return [f"Imported {adapter.id}.", decision.sentence]


def _scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder that `forget --all` reaches, cleared of what a killed import left."""
    shutil.rmtree(home_folder("runs", ".import"))
    return tempfile.TemporaryDirectory(dir=home_folder("runs", ".import"))


def _already_here(adapter: Adapter) -> str:
    said = f"Adapter {adapter.id} is here already. `burnish adapters use {adapter.id}` serves it"
    again = "; to have it judged again, remove it and import it anew"
    return f"{said}{'' if adapter.is_shipped else again}."


def _model_for(described: Description, progress: Progress) -> Model:
    """A local model has another path on each machine. Its shapes and the gate decide if it fits."""
    in_use = current_model()
    is_local = described.base_is_local or Path(in_use or "").is_absolute()
    if in_use is None or not (is_local or in_use == described.base):
        raise BurnishError(
            f"the adapter was made for {described.base}, and the model in use is "
            f"{in_use or 'not chosen yet'}. Choose that model with `burnish models use`, and "
            "import again."
        )
    return resolve_model(in_use, progress.for_models())


def _convert(bundle: Path, draft: Path, model: Model) -> None:
    with Engine(model.gguf) as engine:
        try:
            convert_adapter(draft, model.gguf, draft / GGUF)
            engine.use_adapter(draft / GGUF)
        except BurnishError as error:
            if isinstance(error.__cause__, OSError):
                raise
            raise BurnishError(
                f"the weights in {bundle} do not fit {model.name}. Choose the model that it was "
                "trained on with `burnish models use`, and import again."
            ) from error


def _on_records(evaluator: Evaluator, trained_on: Set[str]) -> Decision:
    tasks = list(feedback_tasks(NEWEST_USED))
    records = records_among(trained_on)
    if strangers := len(records - {task.id for task in tasks}):
        evaluator.progress.say(
            "judging",
            f"{strangers:,} of the {len(records):,} records that it learned from are not among "
            "those here, so near-duplicates of those cannot be left out.",
        )
    held_out = split(tasks, trained_on | _learned_by(evaluator.baseline)).held_out
    if len(held_out) >= MIN_HELD_OUT:
        return evaluator.on_feedback(held_out)
    evidence = (
        f"{len(held_out)} of the records here are unlike each other and new to both adapters, and "
        f"the gate needs {MIN_HELD_OUT}. `burnish adapters use` serves it unjudged"
    )
    return Decision("too few places could be held out", evidence, len(held_out), {})


def _on_problems(evaluator: Evaluator, trained_on: Set[str]) -> Decision:
    """The other machine may have split the problems differently."""
    seen = {problem_of(fill_in) for fill_in in trained_on | _learned_by(evaluator.baseline)}
    recipe = load_recipe("quality")
    with sandbox_for(recipe, evaluator.progress) as sandbox:
        fill_ins = problem_split(recipe, sandbox, evaluator.progress).held_out
        return evaluator.on_problems([h for h in fill_ins if problem_of(h.id) not in seen], sandbox)


def _learned_by(baseline: Adapter | None) -> set[str]:
    return set(baseline.trained_on if baseline else ())
