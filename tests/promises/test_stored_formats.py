"""Each release opens what every earlier one stored. The folders in `homes/` are never edited.

Each holds the same things in its version's formats: a `home` with three records and two random
adapters for the tiny test model, and the files that a user keeps beside it.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from burnish.project.settings import settings_for
from burnish.store.adapters import Registry
from burnish.store.exchange import from_lines, to_line
from burnish.store.feedback import FeedbackStore
from burnish.store.model_choice import current_model
from burnish.store.runs import last_result
from burnish_server.engine.engine import Engine
from burnish_trainer.bundle import unpack_bundle, write_bundle
from burnish_trainer.recipe import load_recipe

VERSIONS = sorted(path for path in Path(__file__).with_name("homes").iterdir() if path.is_dir())


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def old(request, home):
    shutil.copytree(request.param / "home", home, dirs_exist_ok=True)
    return request.param


def test_the_records_are_whole_and_more_can_be_added(old):
    lines = (old / "feedback.jsonl").read_bytes().splitlines()
    with FeedbackStore() as store:
        records = list(store.records())
        assert store.paused
        assert store.add([*records, replace(records[0], id="new")]) == 1
    assert [record.outcome for record in records] == ["accepted", "unseen", "mined"]
    assert records == list(from_lines(lines, "feedback.jsonl"))
    for record, line in zip(records, lines, strict=True):
        assert json.loads(to_line(record)).items() >= json.loads(line).items()


def test_the_choices_hold_and_can_be_rolled_back(old):
    registry = Registry()
    first, second = registry.list()
    assert (current_model(), registry.active("tiny-qwen")) == ("tiny-qwen", second)
    assert (second.parent, second.threshold, second.trained_on) == (first.id, 0.25, ("one",))
    assert (second.gate["promoted"], last_result().outcome) == (True, "promoted")
    assert registry.rollback("tiny-qwen") == first


def test_the_active_adapter_is_served(old, tiny_qwen_gguf):
    adapter = Registry().active("tiny-qwen")
    adapter.verify()
    with Engine(tiny_qwen_gguf) as engine:
        bare = engine.log_probabilities([1, 2], [3])
        engine.use_adapter(adapter.gguf)
        assert engine.log_probabilities([1, 2], [3]) != pytest.approx(bare, abs=0.01)


def test_the_old_bundle_holds_what_a_new_one_does(old, tmp_path):
    write_bundle(Registry().active("tiny-qwen"), tmp_path / "new")
    new = unpack_bundle(tmp_path / "new", tmp_path)
    weights = (tmp_path / "adapter_model.safetensors").read_bytes()
    assert unpack_bundle(old / "bundle.safetensors", tmp_path) == new
    assert (tmp_path / "adapter_model.safetensors").read_bytes() == weights


def test_the_settings_and_the_recipe_mean_the_same(old):
    settings = settings_for(old)
    options = settings.options_for(old / "scripts" / "a.py")
    assert (settings.fail_under, settings.excludes(old / "a_pb2.py")) == (70, True)
    assert (options.ignore, options.thresholds.complexity) == ({"complex-function"}, 20)
    assert options.severities == (("unused-import", "info"),)
    recipe = load_recipe(str(old / "recipe.toml"))
    assert (recipe.kind, recipe.passes, recipe.rewards.quality) == ("personal", 4, 1.0)
