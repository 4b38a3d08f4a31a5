"""A checkpoint as an adapter's folder: the GGUF that is served, beside its trainable form."""

import json
import shutil
from pathlib import Path

from safetensors import SafetensorError, safe_open

from burnish_server.convert.adapter import convert_adapter
from burnish_server.models.choice import Model

GGUF = "adapter.gguf"
CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"


def export(checkpoint: Path, model: Model, folder: Path) -> Path:
    """Fill the folder, and give the GGUF's path."""
    config = json.loads((checkpoint / CONFIG).read_bytes())
    # PEFT notes where the base was loaded from, which means nothing on another machine.
    config["base_model_name_or_path"] = model.name
    (folder / CONFIG).write_text(json.dumps(config, indent=1), encoding="utf-8")
    shutil.copyfile(checkpoint / WEIGHTS, folder / WEIGHTS)
    gguf = folder / GGUF
    convert_adapter(folder, model.gguf, gguf)
    return gguf


def trainable_fault(folder: Path) -> str:
    """Why PEFT could not load the adapter in the folder, or nothing."""
    try:
        is_lora = json.loads((folder / CONFIG).read_bytes())["peft_type"] == "LORA"
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        is_lora = False
    if not is_lora:
        return f"its {CONFIG} is missing or damaged"
    try:
        with safe_open(folder / WEIGHTS, framework="numpy"):
            return ""
    except (FileNotFoundError, SafetensorError):
        return f"its {WEIGHTS} is missing or damaged"
