"""A run that is killed in a checkpoint and in its promotion, and a checkpoint that is damaged."""

import json
import subprocess
import sys

import pytest

from burnish.errors import BurnishError
from burnish.registry.adapters import Registry
from burnish.registry.runs import is_training, last_result
from burnish_trainer.recipe import load_recipe
from burnish_trainer.training.run_folder import Run, unfinished_run
from tests.faults.damage import linux_only, overwrite
from tests.trainer.places import store_records
from tests.training.conftest import QUICK
from tests.training.test_train import run

STEPS = 4


@linux_only
def test_a_run_that_is_killed_four_times_ends_with_one_active_adapter(
    tiny_qwen, tmp_path, home, monkeypatch
):
    monkeypatch.setenv("BURNISH_MODEL", str(tiny_qwen))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    store_records(range(50))
    (tmp_path / "quick.toml").write_text(f"{QUICK}checkpoint_seconds = 0\nsteps = {STEPS}\n")
    dying = [
        sys.executable,
        "-m",
        "tests.training.dying_trainer",
        "--recipe",
        tmp_path / "quick.toml",
    ]
    # Its pipes close only when every process that it started has ended too.
    done = subprocess.run(dying, capture_output=True, text=True, timeout=600)
    assert done.stdout.split() == ["-9"] * 4, done.stderr
    assert not is_training()

    assert run(resume=True).startswith("The new adapter is now active")
    assert Registry().list() == [Registry().active(str(tiny_qwen))]
    assert last_result().outcome == "promoted"
    [metrics] = home.glob("runs/*/metrics.jsonl")
    steps = [json.loads(line)["step"] for line in metrics.read_text().splitlines()]
    assert steps == list(range(1, STEPS + 1))
    assert not list(home.glob("runs/*/checkpoint-*"))


def stopped_run(id_, kind):
    data = {"digest": "", "train": [], "held_out": [], "inherited": [], "mark": 0}
    stopped = Run(id=id_, model="m", parent=None, recipe=load_recipe(kind), step=3, **data)
    stopped.checkpoint.mkdir()
    (stopped.checkpoint / "optimizer.pt").write_bytes(bytes(100))
    stopped.save()
    return stopped


def test_an_interrupted_quality_run_outlasts_a_personal_one():
    quality, given_up = stopped_run("1", "quality"), stopped_run("2", "personal")
    stopped_run("3", "personal").finish("Done.")
    assert unfinished_run() == quality
    assert not given_up.checkpoint.exists()
    quality.finish("Done.")
    with pytest.raises(BurnishError, match="no unfinished run"):
        unfinished_run()


def test_a_damaged_checkpoint_is_named_and_left():
    state = stopped_run("1", "personal").checkpoint / "optimizer.pt"
    assert unfinished_run().step == 3
    overwrite(state, 50, b"rot")
    with pytest.raises(BurnishError, match=r"checkpoint-3 is damaged.*new run"):
        unfinished_run()
    assert state.exists()
