import os
import re
import sys
from pathlib import Path

import pytest

from burnish.errors import BurnishError
from burnish_server.models.choice import Model
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import Recipe, load_recipe
from burnish_trainer.run import pipeline


def load(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_recipe(str(path))


def test_a_file_changes_only_what_it_names(tmp_path):
    recipe = load(tmp_path, "\ufeffrank = 4\r\nminutes = 2\r\n[rewards]\r\nquality = 0\r\n")
    usual = load_recipe("personal")
    assert (recipe.rank, recipe.minutes, recipe.rewards.quality) == (4, 2, 0)
    assert (recipe.add_kept, recipe.rewards.format) == (usual.add_kept, usual.rewards.format)


def test_the_recipe_that_a_run_keeps_can_be_read_back(tmp_path):
    recipe = load(tmp_path, "save_memory = true\nlearning_rate = 1e-5").limited(0.5, 7)
    assert load(tmp_path, recipe.as_toml()) == recipe


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("lerning_rate = 0.1", "no key 'lerning_rate'. Did you mean 'learning_rate'?"),
        ("[rewards]\nqualty = 1", "Did you mean 'rewards.quality'?"),
        ("quality = 1", "Did you mean 'rewards.quality'?"),
        ("zzz = 1", "The keys are tasks, "),
        ("samples = 1", "'samples' should be greater than or equal to 2, not 1."),
        ('rank = "8"', "'rank' should be a valid integer, not '8'."),
        ("minutes = nan", "'minutes' should be a finite number"),
        ("rewards = 3", "'rewards' should have keys and values, not 3."),
        ('add_kept = "yes"', "'never', 'recurring' or 'always', not 'yes'"),
        ("[rewards]\nformat = 0\ncorrectness = 0\nquality = 0", "every reward has the weight 0"),
        ('tasks = "problems"\nproblems = ""', "'problems' should be a path, not ''."),
        ('tasks = "problems"\nproblems = "a\\u0000"', "'problems' should be a path"),
        ("rank: 8", "line 1"),
        ("rank = 8".encode("utf-16"), "Save it as TOML, in UTF-8."),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(BurnishError, match=re.escape(message)):
        load(tmp_path, content)


@pytest.mark.parametrize("size", ["0.5b", "1.5b", "7b"])
def test_each_qwen_size_has_its_own_quality_recipe(size):
    usual, its = load_recipe("quality"), load_recipe("quality", f"qwen2.5-coder-{size}")
    assert its == load_recipe(f"quality-qwen2.5-coder-{size}")
    assert (its.kind, its.rewards) == ("quality", usual.rewards)
    assert its.learning_rate < usual.learning_rate
    assert load_recipe("quality", "smollm2-135m") == usual


def test_a_file_changes_the_recipe_of_the_model_in_use(tmp_path):
    (file := tmp_path / "mine.toml").write_text('tasks = "problems"\nseed = 1')
    its = load_recipe(str(file), "smollm2-360m")
    assert (its.whole, its.scale_rewards, its.seed) == (True, False, 1)
    assert not load_recipe(str(file), "smollm2-135m").whole


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(BurnishError, match="Did you mean 'personal'"):
        load_recipe("personel")


def test_a_limit_on_the_command_line_is_checked():
    with pytest.raises(BurnishError, match="in the command line: 'steps' should be greater"):
        load_recipe("personal").limited(None, 0)


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    assert [key for key in Recipe.model_fields if f"`{key}" not in manual] == []


def test_a_file_of_ones_own_inherits_the_values_for_the_model(tmp_path):
    (path := tmp_path / "mine.toml").write_text('tasks = "problems"\nrank = 4')
    model = "qwen2.5-coder-7b"
    assert load_recipe(str(path), model) == load_recipe("quality", model).model_copy(
        update={"rank": 4}
    )


def test_a_quality_run_takes_the_values_of_the_model_that_auto_then_chooses(monkeypatch):
    monkeypatch.delenv("BURNISH_MODEL", raising=False)
    model = "qwen2.5-coder-7b"
    monkeypatch.setattr(pipeline, "resolve_model", lambda *_: Model(model, Path()))
    recipe = pipeline._recipe_for_the_model(pipeline.TrainingRequest("quality"), TextProgress())
    assert recipe == load_recipe("quality", model) != load_recipe("quality")


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_a_recipe_may_come_through_a_pipe(monkeypatch):
    monkeypatch.setattr(pipeline, "resolve_model", lambda *_: Model("smollm2-135m", Path()))
    reader, writer = os.pipe()
    os.write(writer, b'tasks = "problems"\nrank = 4')
    os.close(writer)
    recipe = pipeline._recipe_for_the_model(
        pipeline.TrainingRequest(f"/dev/fd/{reader}"), TextProgress()
    )
    os.close(reader)
    assert (recipe.kind, recipe.rank) == ("quality", 4)
