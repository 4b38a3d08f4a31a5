"""Fill BURNISH_HOME with made-up history: twelve days of records and two adapters.

The adapters are real files that the engine loads, and they change nothing.
"""

import ast
import inspect
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import rich.text
from safetensors.numpy import save_file

from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish_server.convert.adapter import convert_adapter
from burnish_server.models.choice import resolve_model
from burnish_server.models.files import weights_folder
from burnish_server.models.progress import TerminalReporter
from burnish_trainer.evaluation.gate import Decision

DAYS = 12
SECONDS_A_DAY = 86_400


def write_adapter(folder, model):
    config = weights_folder(model.name, TerminalReporter()) / "config.json"
    width = json.loads(config.read_bytes())["hidden_size"]
    layer = "base_model.model.model.layers.0.self_attn.o_proj"
    weights = {
        f"{layer}.lora_A.weight": np.full((2, width), 0.01, np.float32),
        f"{layer}.lora_B.weight": np.zeros((width, 2), np.float32),
    }
    save_file(weights, folder / "adapter_model.safetensors")
    config = {"peft_type": "LORA", "r": 2, "lora_alpha": 2, "target_modules": ["o_proj"]}
    (folder / "adapter_config.json").write_text(json.dumps(config))
    convert_adapter(folder, model.gguf, folder / "adapter.gguf")


def records(model, adapter):
    """A record for each one-line assignment in a real module, with the lines above as its file."""
    source = inspect.getsource(rich.text)
    lines = source.splitlines(keepends=True)
    nodes = ast.walk(ast.parse(source))
    places = [n.lineno for n in nodes if isinstance(n, ast.Assign) and n.lineno == n.end_lineno]
    for index, line in enumerate(places):
        target, equals, value = lines[line - 1].rstrip().partition("= ")
        days_ago = DAYS - index * DAYS // len(places)
        accepted = index % 7 < (2 if days_ago > DAYS / 2 else 4)
        yield Record(
            id=f"seeded-{index}",
            time=time.time() - days_ago * SECONDS_A_DAY + index,
            path=f"text_{index}.py",
            prefix="".join(lines[max(0, line - 4) : line - 1]) + target + equals,
            suffix="\n",
            suggestion=value if accepted else "None",
            outcome="accepted" if accepted else "rejected",
            kept=value,
            model=model.name,
            adapter=None if days_ago > DAYS / 2 else adapter.id,
            taken=len(value) if accepted else 0,
        )


def main():
    model = resolve_model()
    registry = Registry()
    with tempfile.TemporaryDirectory() as draft:
        write_adapter(Path(draft), model)

        def add(fault, evidence):
            gate = Decision(fault, evidence, 40, {}).as_json()
            return registry.add(Path(draft), base=model.name, kind="personal", gate=gate)

        add("it is not clearly better", "it saved no more characters than the base model")
        adapter = add("", "this gain of 12% in characters saved is made up for a test")
    with FeedbackStore() as store:
        store.add(list(records(model, adapter)))
    registry.activate(model.name, adapter.id)


if __name__ == "__main__":
    main()
