"""Each release opens what every earlier one stored. The folders in `homes/` are never edited.

Each holds the same things in its version's formats: a `home` with three records, two random
adapters for the tiny test model, a run and a schedule, and the files that a user keeps beside it.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict, astuple, replace
from pathlib import Path

import pytest

from burnish.errors import BurnishError
from burnish.feedback.exchange import from_lines, to_line
from burnish.feedback.migrations import MIGRATIONS
from burnish.feedback.statistics import daily
from burnish.feedback.store import FeedbackStore
from burnish.project.settings import settings_for
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import choose_model, current_model, read_choice
from burnish.registry.runs import RunResult, last_result
from burnish.registry.server_file import server_token
from burnish.schedule import job
from burnish.schedule.switch import Setup, read_setup
from burnish_server.inference.engine import Engine
from burnish_trainer.adapters.bundle import unpack_bundle, write_bundle
from burnish_trainer.data.problems.reader import read_problems
from burnish_trainer.recipe import load_recipe
from burnish_trainer.reporting.history import Samples, adapter_of, find_run, read_metrics
from burnish_trainer.reporting.page import render
from tests.promises.interface import ROOT
from tests.store.samples import add, stored

VERSIONS = sorted(path for path in Path(__file__).with_name("homes").iterdir() if path.is_dir())


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def old(request, home):
    shutil.copytree(request.param / "home", home, dirs_exist_ok=True)
    return request.param


def kept(file):
    return json.loads(file.read_bytes())


def schema(home):
    with closing(sqlite3.connect(home / "feedback.db")) as connection:
        return sorted(connection.execute("SELECT name, sql FROM sqlite_master"))


def state():
    registry = Registry()
    return registry.list(), registry.changes(), read_choice(), read_setup(), last_result()


def test_the_newest_folder_holds_just_the_files_that_the_page_promises():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    [row] = re.findall(r"(?m)^\| (.*) \| Later releases open them", page)
    held = {file.name for file in (VERSIONS[-1] / "home").iterdir()}
    assert set(re.findall(r"`([\w.-]+)/?`", row)) == held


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


def test_the_daily_figures_stay(old):
    [day] = daily(days=100_000)
    assert astuple(day)[1:] == ("quality-20261225-9ea577", 1, 1, 10)


def test_an_old_database_comes_to_the_schema_of_a_new_one(old, home):
    stored()
    migrated = schema(home)
    (home / "feedback.db").unlink()
    stored()
    assert migrated == schema(home)


def test_a_later_step_of_the_schema_is_taken_whole_or_not_at_all(old, home, monkeypatch):
    records, before = stored(), schema(home)
    step = "ALTER TABLE records ADD COLUMN later TEXT"
    monkeypatch.setitem(MIGRATIONS, "later", (step, "DROP TABLE absent"))
    with pytest.raises(BurnishError, match="absent"):
        stored()
    assert schema(home) == before
    monkeypatch.setitem(MIGRATIONS, "later", (step,))
    assert stored() == records
    assert "later TEXT" in dict(schema(home))["records"]


def test_a_line_without_an_id_gets_the_one_that_it_always_got():
    """Otherwise a file that was imported before an upgrade would be added a second time."""
    prefix = "".join(f"x{number} = {number}\n" for number in range(200))
    line = json.dumps({"path": "a.py", "prefix": prefix, "suffix": "\n", "kept": "é"})
    add(*from_lines([line.encode()], "a.jsonl"))
    assert [record.id for record in stored()] == ["84c7c3fda1fb5b1b4c5a61c7"]


def test_the_choices_hold_and_can_be_rolled_back(old):
    registry = Registry()
    first, second = registry.list()
    assert (current_model(), registry.active("tiny-qwen")) == ("tiny-qwen", second)
    assert (second.parent, second.threshold, second.trained_on) == (first.id, 0.25, ("one",))
    assert (first.kind, second.kind, second.gate["promoted"]) == ("quality", "personal", True)
    assert [registry.rollback("tiny-qwen") for _ in range(2)] == [first, None]
    assert asdict(read_choice()).items() >= kept(old / "home" / "model.json").items()
    choose_model("auto")
    assert current_model() == "smollm2-135m"


def test_the_schedule_and_the_token_stay(old, monkeypatch):
    monkeypatch.delenv("BURNISH_TOKEN", raising=False)
    assert read_setup() == Setup("cron", "/gone/bin/python", {"HF_HUB_OFFLINE": "1"})
    assert last_result() == RunResult(1790000300.0, "promoted", "A sample result.", 3)
    assert server_token() == "a-sample-token"
    # The system's scheduler knows the job by this name.
    monkeypatch.setattr(job, "home_folder", lambda: "/data/burnish")
    assert job.this_job().name == "burnish-train-24a171cd"


def test_a_finished_run_is_reported_whole(old):
    run = find_run(None)
    written, read = kept(old / "home" / "runs" / run.id / "run.json"), run.model_dump()
    assert read.pop("recipe").items() >= written.pop("recipe").items()
    assert read.items() >= written.items()
    assert load_recipe(str(run.folder / "recipe.toml")).rewards == run.recipe.rewards
    page = render(run, adapter_of(run), read_metrics(run), Samples())
    curves = re.findall(r'aria-label="(\w+)', page)
    assert curves == ["Format", "Correctness", "Quality", "Weighted"]
    assert "Characters saved</span><b>1.00 &#8594; 3.00" in page


def test_keys_that_a_later_release_adds_are_passed_over_and_kept(old, home):
    before, later = state(), {"later": [1]}
    for file in [*home.glob("*.json"), *home.glob("adapters/*/adapter.json")]:
        file.write_text(json.dumps(kept(file) | later))
    history = Registry().history_file
    entries = [entry | later for entry in kept(history)]
    history.write_text(json.dumps(entries))
    assert state() == before
    Registry().rollback("tiny-qwen")
    choose_model("smollm2-135m")
    assert (kept(history)[:-1], kept(home / "model.json")["later"]) == (entries, [1])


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
    assert (settings.fail_under, settings.exclude.cover(Path("a_pb2.py"))) == (70, True)
    assert (options.ignore, options.thresholds.complexity) == ({"complex-function"}, 20)
    assert options.severities == (("unused-import", "info"),)
    recipe = load_recipe(str(old / "recipe.toml"))
    assert (recipe.kind, recipe.passes, recipe.rewards.quality) == ("personal", 4, 1.0)


def test_the_users_problems_mean_the_same(old):
    [problem] = read_problems(old / "problems.jsonl")
    assert asdict(problem).items() >= kept(old / "problems.jsonl").items()
