"""The served model computes what transformers and PEFT do."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from burnish.errors import BurnishError
from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context, Piece
from burnish_server.convert.adapter import convert_adapter
from burnish_server.convert.model import convert_model
from burnish_server.inference.engine import Engine
from burnish_server.models.files import weights_folder
from burnish_server.models.progress import TerminalReporter

pytestmark = pytest.mark.model

CODE = 'def área(r):\n\treturn 3.14159 * r**2  # 😀\n\nprint(f"{área(12):>8}")\n'
CONTEXT = Context("a.py", CODE + "x = ár", "\nprint(x)\n", (Piece("b.py", "def g(): ..."),))


def distance(engine, model, tokens):
    """The largest difference in the next token's log-probabilities."""
    import torch

    with torch.no_grad():
        expected = model(torch.tensor([tokens])).logits[0, -1].log_softmax(-1).numpy()
    return np.abs(engine.predict(tokens) - expected).max()


@pytest.fixture(params=["qwen2", "llama"])
def folder(request, tiny_qwen):
    if request.param == "qwen2":
        return tiny_qwen
    return weights_folder(request.getfixturevalue("smollm").name, TerminalReporter())


def test_tokens_logits_and_adapters_match(folder, tmp_path):
    import torch
    from peft import LoraConfig, get_peft_model
    from tokenizers import Tokenizer
    from transformers import AutoModelForCausalLM

    convert_model(folder, tmp_path / "base.gguf", "f16")
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with Engine(tmp_path / "base.gguf") as engine:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        assert engine.vocabulary.encode(CODE) == tokenizer.encode(CODE).ids
        tokens = build_prompt(CONTEXT, engine.vocabulary, 384).tokens
        assert (tokenizer.token_to_id("<|fim_middle|>") in tokens) == ("qwen" in folder.name)
        assert distance(engine, model, tokens) < 0.1

        torch.manual_seed(0)
        tuned = get_peft_model(model, LoraConfig(r=4, lora_alpha=8, target_modules="all-linear"))
        for name, weights in tuned.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(weights, std=0.05)
        tuned.save_pretrained(tmp_path)
        convert_adapter(tmp_path, tmp_path / "base.gguf", tmp_path / "adapter.gguf")
        assert distance(engine, tuned, tokens) > 0.5
        engine.use_adapter(tmp_path / "adapter.gguf")
        assert distance(engine, tuned, tokens) < 0.1


def test_converting_and_serving_import_no_torch(tiny_qwen, tmp_path):
    copy = shutil.copytree(tiny_qwen, tmp_path / "model")
    program = (
        "import sys, burnish_server.service.process\n"
        "from burnish_server.models.choice import resolve_model\n"
        "print(resolve_model(sys.argv[1]).gguf.exists(), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, copy]).split() == [
        b"True",
        b"False",
    ]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", json.dumps({"model_type": "gpt2"}), "'gpt2' model"),
        ("config.json", "{}", "'model_type' is missing"),
        ("tokenizer.json", "not json", "Expecting value"),
        ("model.safetensors", "cut short", "complete metadata"),
    ],
)
def test_a_model_that_cannot_be_converted_is_named(tiny_qwen, tmp_path, file, content, cause):
    copy = shutil.copytree(tiny_qwen, tmp_path / "model")
    (copy / file).write_text(content)
    with pytest.raises(BurnishError, match=f"{copy}: .*{cause}"):
        convert_model(copy, tmp_path / "out.gguf")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
