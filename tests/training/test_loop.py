"""The whole loop with the real model: edit, record, train, export, serve."""

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish_server.convert.model import convert_model
from burnish_server.models.files import weights_folder
from burnish_server.models.progress import TerminalReporter
from burnish_trainer.data.problems import builtin_problems, split
from burnish_trainer.data.records import RECORDS_NEEDED
from burnish_trainer.progress import TextProgress
from burnish_trainer.run.pipeline import train
from burnish_trainer.run.request import TrainingRequest
from tests.lsp.client import Editor, edit, position
from tests.serving import until
from tests.trainer.places import HABIT, source, store_records

BY_HAND = {"triggerKind": 1}


@pytest.fixture
def f16_model(smollm, tmp_path, monkeypatch):
    """The real model's weights beside an f16 GGUF, since quantising would blur the comparison."""
    folder = tmp_path / "smollm-f16"
    folder.mkdir()
    for file in weights_folder(smollm.name, TerminalReporter()).iterdir():
        (folder / file.name).symlink_to(file)
    convert_model(folder, folder / "model.gguf", "f16")
    monkeypatch.setenv("BURNISH_MODEL", str(folder))
    return folder


def accept_and_rewrite(editor, project, number):
    """Take the model's suggestion, delete it, and type the habit. False if there was none."""
    prefix, suffix = source(number).split("¦")
    path = project / f"module_{number}.py"
    path.write_text(prefix + suffix)
    uri = editor.open(path.as_uri(), prefix + suffix)
    line, column = prefix.count("\n"), len(prefix.rpartition("\n")[2])
    answer = editor.about("inlineCompletion", uri, position=position(line, column), context=BY_HAND)
    for item in answer["items"][:1]:
        editor.change(uri, edit(item["insertText"], line, column))
        editor.execute(item["command"])
        for end in range(column + len(item["insertText"]), column, -1):
            editor.change(uri, edit("", line, end - 1, line, end))
        for offset, character in enumerate(HABIT):
            editor.change(uri, edit(character, line, column + offset))
    editor.close(uri)
    return bool(answer["items"])


def served_log_probabilities(server, tokens):
    answer = server.post("/v1/completions", prompt=tokens, max_tokens=0, echo=True, logprobs=0)
    return np.array(answer["choices"][0]["logprobs"]["token_logprobs"][1:])


def peft_log_probabilities(base, adapter, tokens):
    model = AutoModelForCausalLM.from_pretrained(base, dtype="float32")
    with torch.no_grad():
        logits = PeftModel.from_pretrained(model, adapter)(torch.tensor([tokens])).logits[0]
    return logits.log_softmax(-1)[range(len(tokens) - 1), tokens[1:]].numpy()


@pytest.mark.model
def test_edits_become_an_adapter_that_is_served_as_it_was_trained(
    f16_model, start_server, tmp_path, monkeypatch
):
    server = start_server(f16_model)
    project = tmp_path / "project"
    project.mkdir()
    settings = {"suggestions": {"enabled": True}, "diagnostics": {"enabled": False}}
    with Editor(root=project, settings=settings) as editor:
        editor.open("untitled:first", "")
        editor.until(lambda: any(s["state"] == "ready" for s in editor.received("burnish/status")))
        made = sum(accept_and_rewrite(editor, project, n) for n in range(12))
    with FeedbackStore() as store:
        assert sum(record.kept == HABIT for record in store.records()) == made >= 10
    store_records(range(100, 100 + RECORDS_NEEDED))

    text = source(99).replace("¦", HABIT)
    tokens = AutoTokenizer.from_pretrained(f16_model).encode(text, add_special_tokens=False)
    bare = served_log_probabilities(server, tokens)
    (tmp_path / "recipe.toml").write_text("learning_rate = 5e-4\ngroups = 2\nsamples = 4\n")
    few = split(builtin_problems())[1][:10]
    monkeypatch.setattr("burnish_trainer.data.problems.split", lambda _: (few, few))
    monkeypatch.setattr("burnish_trainer.data.problems.held_out_problems", list)
    sentence = train(TrainingRequest(str(tmp_path / "recipe.toml"), steps=5), TextProgress())
    registry = Registry()
    (adapter,) = registry.list()
    assert "on 10 held-out places" in sentence.lower()
    # A few steps need not win at the gate. The server follows the registry either way.
    registry.activate(adapter.base, adapter.id)
    until(lambda: server.status()["adapter"] == adapter.id)

    tuned = served_log_probabilities(server, tokens)
    assert np.abs(tuned - peft_log_probabilities(f16_model, adapter.folder, tokens)).max() < 0.05
    assert np.abs(tuned - bare).max() > 0.5
    assert tuned[-5:].sum() > bare[-5:].sum(), "the habit has become likelier"
