"""The adapter that comes with Burnish, which most tests stand in for with one that they make."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import shipped_for
from burnish.registry.adapters import Registry
from burnish_server.inference.engine import Engine
from burnish_server.models.choice import resolve_model
from burnish_trainer.data.problem_tasks import problem_split
from burnish_trainer.evaluation.candidates import candidates_named
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.kinds import KINDS
from burnish_trainer.kinds.kind import NewAdapter
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.run.pipeline import train
from burnish_trainer.run.request import TrainingRequest
from burnish_trainer.shipping import MAX_BYTES, ship
from tests.adapters.conftest import TASKS
from tests.serving import until
from tests.store.samples import burnish
from tests.trainer.places import store_records

WEIGHTS = "adapter_model.safetensors"


@pytest.fixture
def shipped(model, prepared, few_problems, move_to, tmp_path, monkeypatch):
    move_to("maker")
    ship(prepared(kind="quality"), tmp_path / "package")
    move_to()
    monkeypatch.setenv("BURNISH_SHIPPED_ADAPTERS", str(tmp_path / "package"))
    adapter = shipped_for(model.name)
    yield adapter
    adapter.gguf.unlink(missing_ok=True)


def test_it_is_converted_and_served_only_once_it_is_chosen(shipped, steerable, start_server):
    assert sorted(file.name for file in shipped.folder.iterdir()) == [
        "adapter.json",
        "adapter_config.json",
        WEIGHTS,
        "recipe.toml",
    ]
    assert {w.dtype.name for w in load_file(shipped.folder / WEIGHTS).values()} == {"float16"}
    assert shipped.gate["correctness"]["after"] == 1
    server = start_server(steerable)
    assert (server.status()["adapter"], shipped.gguf.exists()) == (None, False)
    Registry().activate(shipped.base, shipped.id)
    until(lambda: server.status()["adapter"] == shipped.id == "shipped-steerable")
    assert [s["text"] for s in server.suggest("def f():\n    return ¦\n")["suggestions"]] == ["[]"]


def test_it_can_be_chosen_and_turned_off_even_before_a_model_is_chosen(
    shipped, prepared, monkeypatch
):
    registry, base = Registry(), shipped.base
    monkeypatch.delenv("BURNISH_MODEL")
    [listed] = json.loads(burnish("adapters", "list", "--json").stdout)
    assert (listed["id"], listed["active"]) == (shipped.id, False)
    burnish("adapters", "use", shipped.id)
    assert "use none" in burnish("adapters", "remove", shipped.id, status=2).stderr
    burnish("adapters", "use", "none")
    resolve_model(base)
    assert registry.active(base) is None
    assert registry.rollback(base) == shipped
    registry.activate(base, prepared().id)
    assert [registry.rollback(base), registry.rollback(base)] == [shipped, None]
    assert registry.active(base) is None
    monkeypatch.setenv("BURNISH_MODEL", "smollm2-135m")
    registry.remove(registry.list()[-1].id)
    assert registry.list() == [], "it is not listed beside a model that it does not fit"


def test_its_gguf_is_made_again_if_it_is_damaged_or_of_an_earlier_release(shipped):
    Registry().activate(shipped.base, shipped.id)
    resolve_model()
    whole = shipped.gguf.read_bytes()
    shipped.gguf.write_bytes(whole[:-1] + b"?")
    resolve_model()
    assert shipped.gguf.read_bytes() == whole
    description = shipped.folder / "adapter.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"created": 1}))
    assert not shipped_for(shipped.base).gguf.exists()


def test_once_chosen_a_quality_adapter_must_beat_it_and_a_run_goes_on_from_it(shipped, tmp_path):
    Registry().activate(shipped.base, shipped.id)
    same = NewAdapter(resolve_model(), shipped.gguf, Completer(TextProgress()))
    assert f"against {shipped.id}" in KINDS["quality"].judge(same, lambda _: TASKS).evidence
    store_records(range(50), kept="[]")
    (tmp_path / "one.toml").write_text("samples = 2\ngroups = 1\nrehearse = 0.0")
    sentence = train(TrainingRequest(str(tmp_path / "one.toml"), steps=1), TextProgress())
    assert f"against {shipped.id}" in sentence
    child = Registry().list()[-1]
    assert child.parent == shipped.id
    before, after = (load_file(adapter.folder / WEIGHTS) for adapter in (shipped, child))
    assert {weights.dtype.name for weights in after.values()} == {"float32"}
    assert all(np.allclose(before[name], after[name], atol=0.01) for name in before)


def test_eval_sets_the_users_newest_adapter_against_it(shipped, prepared):
    Registry().activate(shipped.base, shipped.id)
    with candidates_named([]) as found:
        assert [it.name for it in found] == ["base", shipped.id]
    refused = prepared()
    with candidates_named([]) as found:
        assert [it.name for it in found] == [shipped.id, refused.id]


def test_only_a_small_and_better_quality_adapter_is_shipped(
    prepared, few_problems, tmp_path, monkeypatch
):
    with pytest.raises(BurnishError, match="your own code"):
        ship(prepared(), tmp_path / "package")
    idle = prepared(kind="quality")
    config = idle.folder / "adapter_config.json"
    config.write_text(config.read_text().replace('"lora_alpha": 1', '"lora_alpha": 1e-9'))
    with pytest.raises(BurnishError, match="not clearly better"):
        ship(idle, tmp_path / "package")
    monkeypatch.setattr("burnish_trainer.shipping.MAX_BYTES", 100)
    with pytest.raises(BurnishError, match="lower rank"):
        ship(idle, tmp_path / "package")
    assert not (tmp_path / "package").exists()


@pytest.mark.model
def test_the_packaged_adapter_is_small_and_changes_what_the_real_model_expects(smollm, monkeypatch):
    monkeypatch.delenv("BURNISH_SHIPPED_ADAPTERS")
    Registry().activate(smollm.name, "shipped-smollm2-135m")
    adapter = Registry().active(resolve_model(smollm.name).name)
    assert adapter.is_shipped
    assert adapter.gate["quality"]["low"] > 0
    held_out = problem_split(load_recipe("quality"), None, TextProgress()).held_out
    learned = {id_.rpartition(":")[0] for id_ in adapter.trained_on}
    assert learned and learned.isdisjoint(fill_in.id.rpartition(":")[0] for fill_in in held_out)
    assert sum(file.stat().st_size for file in adapter.folder.iterdir()) <= MAX_BYTES
    with Engine(smollm.gguf) as engine:
        tokens = engine.vocabulary.encode("def load(text):\n    return")
        bare = engine.predict(tokens)
        engine.use_adapter(adapter.gguf)
        assert not np.allclose(bare, engine.predict(tokens), atol=0.01)
