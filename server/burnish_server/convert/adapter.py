"""A PEFT LoRA adapter as GGUF."""

import json
import math
from pathlib import Path

import gguf

from burnish.errors import BurnishError
from burnish_server.convert.model import ARCHITECTURES
from burnish_server.convert.tensors import read_tensors, with_rotary_rows
from burnish_server.convert.writing import gguf_writer
from burnish_server.inference.model import LoadedModel


def convert_adapter(peft_folder: Path, base_gguf: Path, out: Path) -> None:
    """Convert the adapter in `peft_folder` for the model in `base_gguf`."""
    with LoadedModel(base_gguf, vocabulary_only=True) as base:
        architecture = base.metadata("general.architecture")
        layers, queries, keys = (
            int(base.metadata(f"{architecture}.{key}") or 0)
            for key in ("block_count", "attention.head_count", "attention.head_count_kv")
        )
    try:
        _convert(peft_folder, out, architecture, layers, (queries, keys or queries))
    except (ValueError, LookupError, TypeError, FileNotFoundError) as error:
        raise BurnishError(
            f"cannot convert the adapter in {peft_folder}: {error}. "
            f"It must be a plain LoRA adapter for {base_gguf.name}; train it again."
        ) from error


def _convert(
    folder: Path, out: Path, architecture: str, layers: int, heads: tuple[int, int]
) -> None:
    config = json.loads((folder / "adapter_config.json").read_bytes())
    if config.get("alpha_pattern"):
        raise ValueError("its layers are scaled differently")
    # llama.cpp scales by alpha / rank; rank-stabilised LoRA by alpha / sqrt(rank).
    alpha = config["lora_alpha"] * (math.sqrt(config["r"]) if config.get("use_rslora") else 1)
    names = gguf.get_tensor_name_map(ARCHITECTURES[architecture], layers)
    with gguf_writer(out, architecture) as writer:
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
        for source, weights in read_tensors([folder / "adapter_model.safetensors"]):
            module, _, half = source.removeprefix("base_model.model.").rpartition(".lora_")
            target = names.get_name(module)
            if target is None or half not in ("A.weight", "B.weight"):
                raise ValueError(f"it has the unknown tensor {source}")
            name = f"{target}.weight.lora_{half[0].lower()}"
            is_output = half == "B.weight"
            writer.add_tensor(
                name, with_rotary_rows(name, weights, architecture, heads) if is_output else weights
            )
