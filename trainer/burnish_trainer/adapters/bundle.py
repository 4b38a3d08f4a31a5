"""An adapter as one file, to carry to another machine.

A bundle is a safetensors file: the LoRA weights, with a description in its header. It is no archive
and names no files, so reading one runs nothing and writes only where the reader chooses. PEFT's
configuration can name modules to import, so it is not carried but written anew from a few numbers.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter, Kind
from burnish.system.atomic import replacing
from burnish_server.convert.tensors import Weights, read_tensors
from burnish_trainer.adapters.export import CONFIG, WEIGHTS

FORMAT = 1
MAX_BYTES = 4 * 2**30
MAX_DESCRIPTION_BYTES = 16 * 2**20

_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
_TENSOR = re.compile(r"base_model\.model\.(model\.layers\.\d+\.\w+\.\w+)\.lora_([AB])\.weight")
_EXPORT_AGAIN = "Make it again with `burnish adapters export`, and copy the whole file."


class Description(BaseModel):
    """A model in a local folder is known only by that folder's name, and `base_is_local`."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    id: str = Field(pattern=_NAME)
    base: str = Field(min_length=1, max_length=300, pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")
    base_is_local: bool
    kind: Kind
    parent: str | None = Field(pattern=_NAME)
    trained_on: list[str]
    recipe: str
    rank: int = Field(ge=1, le=256)
    alpha: float = Field(gt=0, le=2**16)
    rank_stabilized: bool
    commits: list[str] = []


def write_bundle(adapter: Adapter, out: Path) -> None:
    """Write the file whole or not at all, for its owner only."""
    try:
        description = _describe(adapter).model_dump_json()
        tensors = dict(read_tensors([adapter.folder / WEIGHTS]))
    except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
        raise BurnishError(
            f"adapter {adapter.id} cannot be exported, as its trainable form is missing or "
            f"damaged ({type(error).__name__} in {adapter.folder}). Export another, or train again."
        ) from error
    header = {
        "burnish_format": str(FORMAT),
        "description": description,
        "sha256": _digest(description, tensors),
    }
    with replacing(out) as draft:
        _save(tensors, draft, header)
        draft.chmod(0o600)


def unpack_bundle(bundle: Path, folder: Path) -> Description:
    """Check a bundle, and write its adapter into `folder` in trainable form."""
    try:
        header = _header(bundle)
        tensors = dict(read_tensors([bundle]))
        if header.get("sha256") != _digest(header.get("description", ""), tensors):
            raise ValueError("its checksum is wrong, so it was changed or damaged")
        description = Description.model_validate_json(header.get("description", ""))
        modules = _modules(tensors, description.rank)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "description"
        raise BurnishError(f"{bundle} has an invalid {where!r}. {_EXPORT_AGAIN}") from error
    except (ValueError, SafetensorError) as error:
        raise BurnishError(f"cannot import {bundle}: {error}. {_EXPORT_AGAIN}") from error
    config = {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "r": description.rank,
        "lora_alpha": description.alpha,
        "use_rslora": description.rank_stabilized,
        "target_modules": modules,
    }
    (folder / CONFIG).write_text(json.dumps(config, indent=1), encoding="utf-8")
    if description.recipe:
        (folder / "recipe.toml").write_text(description.recipe, encoding="utf-8")
    _save(tensors, folder / WEIGHTS, {"format": "pt"})
    return description


def _describe(adapter: Adapter) -> Description:
    """It holds no path of this machine: not the model's, nor that of the recipe's own problems."""
    config = json.loads((adapter.folder / CONFIG).read_bytes())
    recipe = adapter.folder / "recipe.toml"
    lines = recipe.read_text(encoding="utf-8").split("\n") if recipe.exists() else []
    is_local = Path(adapter.base).is_absolute()
    return Description(
        id=adapter.id,
        base=Path(adapter.base).name if is_local else adapter.base,
        base_is_local=is_local,
        kind=adapter.kind,
        parent=adapter.parent,
        trained_on=list(adapter.trained_on),
        commits=list(adapter.commits),
        recipe="\n".join(line for line in lines if not line.startswith("problems =")),
        rank=config["r"],
        alpha=config["lora_alpha"],
        rank_stabilized=bool(config.get("use_rslora")),
    )


def _header(bundle: Path) -> dict[str, str]:
    if not bundle.is_file():
        raise BurnishError(f"{bundle} is not a file. Name one that `burnish adapters export` made.")
    if bundle.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 2**30} GiB, which no adapter is")
    with bundle.open("rb") as file:
        length, opening = int.from_bytes(file.read(8), "little"), file.read(1)
    if opening != b"{":
        raise ValueError("it is not a bundle (if it was zipped for the journey, unpack it first)")
    if length > MAX_DESCRIPTION_BYTES:
        raise ValueError(f"its header is larger than {MAX_DESCRIPTION_BYTES // 2**20} MiB")
    try:
        with safe_open(bundle, framework="numpy") as opened:
            header: dict[str, str] = opened.metadata() or {}
    except SafetensorError as error:
        raise ValueError(f"it is cut short or damaged ({str(error)[:120]!r})") from error
    version = header.get("burnish_format")
    if version is None:
        raise ValueError("it holds weights, but is not a bundle")
    if version != str(FORMAT):
        raise BurnishError(
            f"{bundle} has format {version[:20]!r}, and this Burnish reads format {FORMAT}. "
            "Install the same version of Burnish on both machines."
        )
    return header


def _modules(tensors: Mapping[str, Weights], rank: int) -> list[str]:
    """The layers that the weights adapt. Only sound pairs of matrices may reach llama.cpp."""
    halves = set()
    for name, weights in tensors.items():
        match = _TENSOR.fullmatch(name)
        is_matrix = weights.ndim == 2 and weights.size
        if not (match and is_matrix and weights.shape["AB".index(match[2])] == rank):
            raise ValueError(f"{name[:120]!r} is not a LoRA matrix of rank {rank}")
        if not np.isfinite(weights).all():
            raise ValueError(f"{name!r} holds values that are not numbers")
        halves.add(match.groups())
    modules = sorted({module for module, _ in halves})
    if not modules or len(halves) != 2 * len(modules):
        raise ValueError("some of its weights are missing")
    return modules


def _digest(description: str, tensors: Mapping[str, Weights]) -> str:
    hashed = hashlib.sha256(description.encode())
    for name in sorted(tensors):
        hashed.update(json.dumps([name, tensors[name].shape]).encode())
        hashed.update(tensors[name].tobytes())
    return hashed.hexdigest()


def _save(tensors: dict[str, Weights], path: Path, header: dict[str, str]) -> None:
    try:
        save_file(tensors, path, header)
    except SafetensorError as error:
        raise BurnishError(
            f"cannot write in {path.parent}: {error}. Free some disk space, and try again."
        ) from error
