"""Turn a quality adapter of the registry into the one that comes with Burnish.

    python -m burnish_trainer.shipping ID

Its weights are rounded to float16, so its figures are taken again, from what will be served.
"""

import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import typer
from safetensors.numpy import save_file

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish.registry.shipped import PACKAGED, PREFIX
from burnish_server.convert.tensors import read_tensors
from burnish_server.models.choice import resolve_model
from burnish_trainer.adapters.export import CONFIG, WEIGHTS, export
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.kinds.kind import NewAdapter
from burnish_trainer.kinds.quality import QualityRun, gate
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe

MAX_BYTES = 6_000_000


def ship(adapter: Adapter, into: Path) -> Path:
    """Write the adapter's folder in `into`, in place of its model's earlier one, and give it."""
    recipe = load_recipe(str(adapter.folder / "recipe.toml"))
    if adapter.kind != "quality" or recipe.problems:
        raise BurnishError(
            f"adapter {adapter.id} learned from your own code or problems, and may repeat them. "
            "Ship one that `burnish train --recipe quality` made."
        )
    with tempfile.TemporaryDirectory() as halved, tempfile.TemporaryDirectory() as scratch:
        draft, progress = Path(scratch), TextProgress()
        _halve(adapter, Path(halved))
        model = resolve_model(adapter.base)
        gguf = export(Path(halved), model, draft)
        with closing(progress):
            tasks = QualityRun().held_out_from(set(adapter.trained_on), set(), progress)
            decision = gate(NewAdapter(model, gguf, Completer(progress)), None, tasks)
        if not decision.promoted:
            raise BurnishError(f"in float16, {decision.fault}: {decision.evidence}.", exit_status=1)
        gguf.unlink()
        shutil.copy(adapter.folder / "recipe.toml", draft)
        (draft / "adapter.json").write_text(_description(adapter, decision), encoding="utf-8")
        folder = into / f"{PREFIX}{Path(adapter.base).name}"
        folder.mkdir(parents=True, exist_ok=True)
        for file in draft.iterdir():
            shutil.copyfile(file, folder / file.name)
    return folder


def _halve(adapter: Adapter, folder: Path) -> None:
    shutil.copy(adapter.folder / CONFIG, folder)
    tensors = {name: w.astype(np.float16) for name, w in read_tensors([adapter.folder / WEIGHTS])}
    save_file(tensors, folder / WEIGHTS, {"format": "pt"})
    if (size := (folder / WEIGHTS).stat().st_size) > MAX_BYTES:
        raise BurnishError(
            f"adapter {adapter.id} takes {size / 1e6:.1f} MB in float16, and a shipped one may "
            f"take {MAX_BYTES / 1e6:g}. Train it with a lower rank."
        )


def _description(adapter: Adapter, decision: Decision) -> str:
    sentence = f"It comes with Burnish, and is clearly better: {decision.evidence}."
    fields = {
        "base": adapter.base,
        "kind": adapter.kind,
        "created": adapter.created,
        "parent": None,
        "threshold": None,
        "gate": decision.as_json() | {"sentence": sentence},
        "trained_on": adapter.trained_on,
    }
    return json.dumps(fields, indent=1) + "\n"


def _main(adapter: str, into: Path = PACKAGED) -> None:
    """Write an adapter of the registry into the package."""
    try:
        print(ship(Registry().get(adapter), into))
    except BurnishError as error:
        typer.echo(f"burnish: {error}", err=True)
        raise typer.Exit(error.exit_status) from error


if __name__ == "__main__":
    typer.run(_main)
