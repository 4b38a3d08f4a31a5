"""`burnish train` from end to end, on a random-weight Qwen2 with fill-in tokens."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import weakref
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
import torch
from safetensors.numpy import load_file

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish.registry.runs import last_result, training_lock, unfinished_run_state
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.run.pipeline import train
from burnish_trainer.run.request import TrainingRequest
from burnish_trainer.training.examples import SupervisedExample
from burnish_trainer.training.fit import load_policy
from burnish_trainer.training.predictions import predict
from tests.serving import until
from tests.trainer.places import parsing_problem, record, store_records

BURNISH = [sys.executable, "-m", "burnish"]


def run(recipe=None, **request):
    return train(TrainingRequest(recipe, **request), TextProgress()).replace("\n", " ")


def weights(adapter):
    tensors = load_file(adapter.folder / "adapter_model.safetensors")
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def metrics(home):
    latest = max(home.glob("runs/*/metrics.jsonl"), key=lambda path: path.stat().st_mtime_ns)
    return [json.loads(line) for line in latest.read_text().splitlines()]


@contextmanager
def started(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
                process.kill()


def wait_for_step(process, step):
    """Every line on the way must be JSON."""
    for event in map(json.loads, process.stderr):
        assert {"stage", "step", "steps", "seconds_left"} <= event.keys()
        if event["stage"] == "training" and (event["step"] or 0) >= step:
            return event
    pytest.fail("the run ended early")


def test_too_few_records_are_counted_before_torch_or_a_model_is_touched(home, tmp_path):
    lines = [
        {"path": "a.py", "prefix": f"x{n} = ", "suffix": "\n", "kept": str(n)} for n in range(7)
    ]
    (tmp_path / "few.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    subprocess.run([*BURNISH, "feedback", "import", tmp_path / "few.jsonl"], check=True)
    command = [sys.executable, "-X", "importtime", "-m", "burnish", "train"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "you have 7 with kept or refused text, and a run needs 40" in done.stderr
    assert " torch" not in done.stderr
    assert not (home / "model.json").exists()


def test_many_records_of_one_place_are_too_few():
    with FeedbackStore() as store:
        store.add([replace(record(1), id=str(n), time=1e9 + n) for n in range(50)])
    with pytest.raises(BurnishError, match="of your 50, 1 are unlike each other"):
        run()


def test_only_one_run_goes_on_at_a_time():
    with training_lock(), pytest.raises(BurnishError, match="another training run"):
        run()


def test_the_gate_accepts_a_better_adapter_and_then_refuses_a_worse_one(recipe, teachable, home):
    store_records(range(30), edit="fix.sample", outcome="accepted")
    store_records(range(30, 50))
    sentence = run(recipe(), steps=40)
    registry = Registry()
    better = registry.active(str(teachable))
    assert sentence.startswith("The new adapter is now active")
    assert better.gate["saved"]["before"] == 0
    assert better.gate["saved"]["after"] >= 8
    assert set(better.trained_on) == {f"r{n}" for n in range(40)}
    assert (last_result().outcome, last_result().summary) == ("promoted", sentence)
    earned = [row["reward"] for row in metrics(home)]
    assert sum(earned[:5]) <= 0 < sum(earned[-5:])

    # The bulk of the new feedback teaches what the newest records show to be wrong.
    store_records(range(50, 250), kept="item.total")
    store_records(range(250, 320))
    sentence = run(recipe(), steps=40)
    worse = registry.list()[-1]
    assert (
        f"is not active, as it is not clearly better. On 64 held-out places, against {better.id}"
        in sentence
    )
    assert worse.gate["saved"]["high"] < 0
    assert registry.active(str(teachable)) == better
    assert last_result().outcome == "refused"
    assert worse.parent == better.id
    assert set(worse.trained_on) > set(better.trained_on)


def test_a_run_goes_on_from_the_active_adapter(recipe, teachable):
    store_records(range(50))
    run(recipe(), steps=5)
    registry = Registry()
    (first,) = registry.list()
    registry.activate(str(teachable), first.id)
    run(recipe("seed = 1"), steps=1)
    # Adam's first step moves no weight further than the learning rate.
    assert 0 < np.abs(weights(registry.list()[-1]) - weights(first)).max() <= 5.01e-3
    run(recipe(), steps=1)
    served, refused = registry.list()
    assert (served, refused.gate["promoted"]) == (first, False), "one refused adapter is kept"


@pytest.mark.parametrize("name", ["adapter_config.json", "adapter_model.safetensors"])
def test_a_damaged_adapter_is_not_gone_on_from(add_adapter, monkeypatch, name):
    store_records(range(50))
    parent = add_adapter()
    (parent.folder / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    (parent.folder / name).write_bytes((parent.folder / name).read_bytes()[:-9])
    monkeypatch.setenv("BURNISH_MODEL", parent.base)
    Registry().activate(parent.base, parent.id)
    with pytest.raises(BurnishError, match=f"its {name} is missing or damaged"):
        run()


def test_a_run_is_not_resumed_once_its_parent_is_removed(recipe, teachable, monkeypatch):
    store_records(range(50))
    run(recipe(), steps=1)
    registry = Registry()
    (parent,) = registry.list()
    registry.activate(str(teachable), parent.id)
    monkeypatch.setattr("burnish_trainer.run.pipeline.promote", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(BurnishError, match="stopped after step 1"):
        run(recipe(), steps=1)
    registry.activate(str(teachable), None)
    registry.remove(parent.id)
    with pytest.raises(BurnishError, match=f"adapter {parent.id}, which has since been removed"):
        run(resume=True)


def test_saving_an_adapter_of_a_catalogue_model_asks_no_server(tiny_qwen, tmp_path, monkeypatch):
    lookup = Mock(side_effect=OSError)
    monkeypatch.setattr("socket.getaddrinfo", lookup)
    load = partial(load_policy, tiny_qwen, recipe=load_recipe("personal"), dtype="float32")
    load(None).save_pretrained(tmp_path)
    config = tmp_path / "adapter_config.json"
    named = json.loads(config.read_text()) | {"base_model_name_or_path": "smollm2-135m"}
    config.write_text(json.dumps(named))
    load(tmp_path).save_pretrained(tmp_path / "next")
    lookup.assert_not_called()


def test_a_run_that_was_stopped_at_the_gate_trains_on_for_more_steps(recipe, home, monkeypatch):
    store_records(range(50))
    monkeypatch.setattr("burnish_trainer.run.pipeline.promote", Mock(side_effect=KeyboardInterrupt))
    for steps in (1, 2, 2):
        with pytest.raises(BurnishError, match=f"stopped after step {steps}"):
            run(recipe(), steps=steps, resume=steps > 1)
    assert [row["step"] for row in metrics(home)] == [1, 2]


def test_a_run_past_the_most_tasks_is_shortened_and_says_so(recipe, monkeypatch, capsys):
    store_records(range(50))
    monkeypatch.setattr("burnish_trainer.training.job.MAX_DRAWN", 2)
    monkeypatch.setattr("burnish_trainer.run.pipeline.promote", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(BurnishError, match="stopped after step 2"):
        run(recipe(), steps=1_000_000)
    assert "up to 2 steps" in capsys.readouterr().err


def test_a_run_keeps_its_recipe_seed_digest_and_metrics_but_no_code(recipe, home):
    store_records(range(50))
    run(recipe("seed = 7"), minutes=1e-6)
    (folder,) = (home / "runs").iterdir()
    state = json.loads((folder / "run.json").read_text())
    assert sorted(file.name for file in folder.iterdir()) == [
        "metrics.jsonl",
        "recipe.toml",
        "run.json",
    ]
    assert (state["recipe"]["seed"], state["step"], len(state["digest"])) == (7, 1, 64)
    assert state["adapter"] == Registry().list()[0].id
    assert "rewards/correctness/mean" in metrics(home)[0]
    assert not any("audit" in file.read_text() for file in folder.iterdir())
    with pytest.raises(BurnishError, match="no unfinished run"):
        run(resume=True)


def test_the_metrics_show_the_rate_falling_through_each_part(recipe, home):
    store_records(range(50))
    run(recipe(imitate=0.5), steps=4)
    rates = [row["learning_rate"] for row in metrics(home)]
    assert rates == pytest.approx([5e-3, 2.5e-3] * 2)


def test_a_run_that_is_interrupted_and_then_killed_ends_as_an_unbroken_one(recipe, home):
    store_records(range(50))
    options = ["--steps", "20", "--progress", "json"]
    every_step = recipe("checkpoint_seconds = 0", imitate=0.25)
    with started(*BURNISH, "train", "--recipe", every_step, *options) as process:
        assert wait_for_step(process, 2)["rewards"] == {}
        assert psutil.Process(process.pid).nice() > 0, "it gives way to suggestions"
        process.send_signal(signal.SIGINT)
        assert "`burnish train --resume` goes on" in process.stderr.read()
        assert process.wait() == 130
    stopped_at = metrics(home)[-1]["step"]
    with started(*BURNISH, "train", "--resume", *options) as process:
        assert wait_for_step(process, 1)["step"] == stopped_at + 1
        assert "correctness" in wait_for_step(process, stopped_at + 5)["rewards"]
    steps = 20
    assert metrics(home)[-1]["step"] < steps
    run(resume=True)
    assert [row["step"] for row in metrics(home)] == list(range(1, steps + 1))
    resumed = weights(*Registry().list())
    Registry().activate(os.environ["BURNISH_MODEL"], None)
    run(every_step, steps=steps)
    unbroken = weights(Registry().list()[-1])
    assert np.linalg.norm(resumed - unbroken) < 1e-3 * np.linalg.norm(unbroken)


@pytest.mark.parametrize("steps_done", [0, 2])
def test_an_interrupt_abandons_a_long_step_and_keeps_those_before(recipe, monkeypatch, steps_done):
    store_records(range(50))
    numbers = count()

    def predict_or_hang(*arguments, **options):
        if next(numbers) == steps_done:
            signal.raise_signal(signal.SIGINT)
            until(lambda: False)
        return predict(*arguments, **options)

    monkeypatch.setattr("burnish_trainer.training.callback._SECONDS_TO_END_A_STEP", 0.1)
    monkeypatch.setattr("burnish_trainer.training.hunk_loss.predict", predict_or_hang)
    with pytest.raises(BurnishError, match="after step 2" if steps_done else "no checkpoint"):
        run(recipe(), steps=4)
    assert unfinished_run_state().step == steps_done
    run(resume=True)
    resumed = weights(*Registry().list())
    run(recipe(), steps=4)
    assert np.allclose(resumed, weights(Registry().list()[-1]), atol=1e-6)


def test_the_gate_starts_only_once_torch_has_let_go_of_the_model(recipe, monkeypatch):
    store_records(range(50))
    policies = []

    def load_and_follow(*arguments):
        policies.append(weakref.ref(policy := load_policy(*arguments)))
        return policy

    def promote(*_):
        raise BurnishError(f"held: {policies[0]() is not None}")

    monkeypatch.setattr("burnish_trainer.training.fit.load_policy", load_and_follow)
    monkeypatch.setattr("burnish_trainer.run.pipeline.promote", promote)
    with pytest.raises(BurnishError, match="held: False"):
        run(recipe(), steps=1)


def test_running_out_of_memory_says_what_to_lower_and_forgetting_ends_the_run(recipe, monkeypatch):
    store_records(range(50))
    monkeypatch.setattr(
        "burnish_trainer.training.hunk_loss.predict",
        lambda model, *_: torch.empty(2**50, device=model.device),
    )
    with pytest.raises(BurnishError, match=r"ran out of .* memory.*save_memory = true; prompt_tok"):
        run(recipe())
    assert last_result().outcome == "failed"
    subprocess.run([*BURNISH, "feedback", "forget", "app.py", "--yes"], check=True)
    with pytest.raises(BurnishError, match=r"changed or forgotten|no unfinished run"):
        run(resume=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_checkpoint_that_cannot_be_written_is_explained_and_the_run_goes_on(recipe, monkeypatch):
    store_records(range(50))
    with monkeypatch.context() as full_disk:
        full_disk.setattr(torch, "save", lambda state, _, save=torch.save: save(state, "/dev/full"))
        with pytest.raises(BurnishError, match=r"(?s)cannot write a checkpoint.*--resume"):
            run(recipe(), steps=1)
    assert "held-out places" in run(resume=True)


@pytest.fixture
def own_problems(monkeypatch):
    own = [parsing_problem(number) for number in range(60)]
    monkeypatch.setattr("burnish_trainer.data.problems.builtin_problems", lambda: own)
    monkeypatch.setattr(
        "burnish_trainer.data.problems.split", lambda found: (found[:48], found[48:])
    )
    monkeypatch.setattr("burnish_trainer.data.problems.train_only_problems", list)
    monkeypatch.setattr("burnish_trainer.data.problems.held_out_problems", list)


def test_a_quality_run_starts_from_the_base_and_leaves_a_personal_adapter_active(
    recipe, teachable, own_problems
):
    quality = recipe('tasks = "problems"\nhold = 0\nadd_kept = "always"')
    sentence = run(quality, steps=30)
    registry = Registry()
    first = registry.active(str(teachable))
    assert "is now active" in sentence
    assert "12 held-out problems, against the base model" in sentence
    assert first.kind == "quality"
    assert first.gate["correctness"]["before"] < 0.5 < first.gate["correctness"]["after"]
    assert last_result() is None, "the schedule is told only of runs on feedback"

    personal = registry.add(first.folder, base=first.base, kind="personal")
    registry.activate(first.base, personal.id)
    assert "does not displace your personal adapter, though it passed" in run(quality, steps=30)
    assert registry.active(first.base) == personal
    assert registry.list()[-1].parent is None


def test_a_quality_run_on_whole_functions_samples_and_judges_whole_bodies(recipe, own_problems):
    quality = recipe('tasks = "problems"\nwhole = true\nhold = 0\nadd_kept = "always"', 0.2)
    assert "On 12 tasks of 12 held-out problems" in run(quality, steps=30)
    (adapter,) = Registry().list()
    assert all(id_.endswith(":whole") for id_ in adapter.trained_on)
    assert adapter.gate["correctness"]["after"] > adapter.gate["correctness"]["before"]


def test_a_firm_hold_keeps_the_model_near_its_base_on_other_code(recipe, home, monkeypatch):
    reference = SupervisedExample(tuple(range(40, 60)), range(0), tuple(range(5, 20)))
    monkeypatch.setattr("burnish_trainer.training.fit.reference_texts", lambda *_: [reference])
    store_records(range(50))
    kls = []
    for hold in (1e-12, 30):
        run(recipe(f"hold = {hold}", imitate=1), steps=10)
        kls.append(metrics(home)[-1]["reference_kl"])
        shutil.rmtree(home / "runs")
        shutil.rmtree(home / "adapters")
    assert kls[1] < kls[0] / 3


def test_two_processes_share_a_run(recipe, home):
    store_records(range(50))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes=2",
    ]
    address = ["--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    on_cpu = recipe('device = "cpu"\nhold = 1e-12', 0.05)
    command = ["-m", "burnish", "train", "--recipe", on_cpu, "--steps", "60"]
    with started(*launch, *address, *command) as process:
        out, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    assert out.count("The new adapter is") == 1
    (adapter,) = Registry().list()
    assert len(adapter.trained_on) == 40
    rows = metrics(home)
    assert ["imitation_loss" in row for row in rows] == [True] * 3 + [False] * 57
    assert rows[2]["imitation_loss"] < rows[0]["imitation_loss"]
    rewards = [row["reward"] for row in rows[3:]]
    assert sum(rewards[-15:]) > 1.5 * abs(sum(rewards[:15]))
    assert rows[0]["reference_kl"] < 1e-4 < max(row.get("reference_kl", 0) for row in rows[3:])
