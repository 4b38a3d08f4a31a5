"""A tiny model, and an adapter that makes it write `[]` with no training."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from burnish.registry.adapters import Registry
from burnish_server.convert.adapter import convert_adapter
from burnish_server.models.choice import resolve_model
from burnish_trainer.recipe import load_recipe
from tests.trainer.places import task

LAYER = "base_model.model.model.layers.0.self_attn.o_proj"
# One token for " []" and the line's end, in the place of the rarest.
EMPTY_LIST = "Ġ[]ĊĊ"
TASKS = [
    task(f"def f{n}():\n    return ¦\n", "[]", id=f"p{n}:0-9", tests=f"assert f{n}() == []")
    for n in range(12)
]


@pytest.fixture(scope="session")
def steerable(tiny_qwen, tmp_path_factory):
    """One output of its first attention layer is nearly constant, for an adapter to build on."""
    folder = shutil.copytree(tiny_qwen, tmp_path_factory.mktemp("model") / "steerable")
    weights = load_file(folder / "model.safetensors")
    weights["model.layers.0.self_attn.v_proj.bias"][0] = 10
    weights["model.norm.weight"] *= 2.5
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    pieces = tokenizer["model"]["vocab"]
    pieces[EMPTY_LIST] = pieces.pop("".join(tokenizer["model"]["merges"].pop()))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def model(steerable, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", str(steerable))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr("burnish_server.inference.tuning.physical_cores", lambda: 1)
    return resolve_model()


@pytest.fixture
def prepared(model, steerable, tmp_path_factory):
    """Register an adapter that writes `[]`."""

    def add(kind="personal", **fields):
        draft = tmp_path_factory.mktemp("draft")
        token = Tokenizer.from_file(str(steerable / "tokenizer.json")).token_to_id(EMPTY_LIST)
        towards = load_file(steerable / "model.safetensors")["model.embed_tokens.weight"][token]
        weights = {
            f"{LAYER}.lora_A.weight": np.eye(1, 64, dtype=np.float32),
            f"{LAYER}.lora_B.weight": 30.01 * towards.astype(np.float32).reshape(64, 1),
        }
        save_file(weights, draft / "adapter_model.safetensors")
        config = {"peft_type": "LORA", "task_type": "CAUSAL_LM", "r": 1, "lora_alpha": 1}
        config["target_modules"] = [LAYER.removeprefix("base_model.model.")]
        (draft / "adapter_config.json").write_text(json.dumps(config))
        (draft / "recipe.toml").write_text(load_recipe(kind).as_toml())
        convert_adapter(draft, model.gguf, draft / "adapter.gguf")
        return Registry().add(draft, base=model.name, kind=kind, **fields)

    return add


@pytest.fixture
def few_problems(monkeypatch):
    """Twelve held-out tasks that `[]` fills, in place of the built-in problems."""
    monkeypatch.setattr("burnish_trainer.kinds.quality.held_out_tasks", lambda **_: TASKS)


@pytest.fixture
def move_to(home, tmp_path, monkeypatch):
    """Go to the home folder of another machine or, with no name, back to this one's."""

    def move(name=None):
        folder = tmp_path / name if name else home
        if not folder.exists():
            folder.mkdir()
            (folder / "models").symlink_to(home / "models")
        monkeypatch.setenv("BURNISH_HOME", str(folder))

    return move
