"""Take in an adapter from another machine, through this machine's gate. It needs no torch."""

import shutil
import tempfile
from pathlib import Path

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter, is_own_id
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish.registry.runs import training_lock
from burnish.system.home import home_folder
from burnish_server.convert.adapter import convert_adapter
from burnish_server.inference.engine import Engine
from burnish_server.models.choice import Model, resolve_model
from burnish_trainer.adapters.bundle import Description, unpack_bundle
from burnish_trainer.adapters.export import GGUF
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.kinds import KINDS
from burnish_trainer.kinds.kind import NewAdapter
from burnish_trainer.progress import Progress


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
        kind, new = KINDS[described.kind], NewAdapter(model, draft / GGUF, Completer(progress))

        def held_out(baseline: Adapter | None) -> list[Task]:
            both = (described, baseline) if baseline else (described,)
            seen = {id_ for it in both for id_ in it.trained_on}
            return kind.held_out_from(seen, {name for it in both for name in it.commits}, progress)

        decision = kind.judge(new, held_out)
        adapter = registry.add(
            draft,
            id_=described.id if is_own_id(described.id) else None,
            base=model.name,
            kind=described.kind,
            parent=described.parent,
            threshold=decision.threshold,
            gate=decision.as_json(),
            trained_on=described.trained_on,
            commits=described.commits,
        )
        if decision.promoted:
            registry.activate(model.name, adapter.id, decision.projects)
    return [f"Imported {adapter.id}.", *decision.lines]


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
