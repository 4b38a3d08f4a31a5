"""The tasks, rewards and gate of a quality run."""

import json
from dataclasses import asdict, replace
from itertools import pairwise

import pytest

from burnish_trainer.data.problem_tasks import problem_split, sandbox_for
from burnish_trainer.data.problems import train_only_problems
from burnish_trainer.data.tasks import problem_of
from burnish_trainer.evaluation.gate import decide_on_problems
from burnish_trainer.evaluation.measurements import measure
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.functions import passes, reward_tested_group
from burnish_trainer.sandbox import SandboxUnavailable
from tests.trainer.places import parsing_problem, task

RECIPE = load_recipe("quality")
TASKS = [
    task(f"def read_{n}(item):\n    return ¦\n", "int(item)", tests=f"assert read_{n}('7') == 7")
    for n in range(12)
]


@pytest.fixture(scope="module")
def sandbox():
    with sandbox_for(RECIPE, TextProgress()) as opened:
        assert opened
        yield opened


@pytest.mark.slow
def test_right_and_clean_beats_right_and_weak_beats_clean_and_wrong(sandbox):
    texts = ["int(item)", "int(item, 10)", "eval(item)", "str(item)", "None", "int(item]"]
    earned = reward_tested_group(TASKS[0], texts, passes(TASKS[0], texts, sandbox))
    clean, *others = [sum(w * getattr(e, name) for name, w in RECIPE.rewards) for e in earned]
    assert clean == others[0], "any right answer is as good as the clean solution"
    assert all(a > b for a, b in pairwise(others))


def test_leaving_the_hard_part_out_earns_less_than_a_whole_attempt_with_a_finding():
    fill_in = task("def join(chunks):\n    return ¦\n", 'b"".join(chunks)', tests="assert False")
    texts = ["chunks", '"".join(map(eval, chunks))', 'b"".join(chunk)']
    stub, *attempts = reward_tested_group(fill_in, texts, [0.0] * 3)
    assert stub.quality == stub.correctness, "the stub is clean"
    assert attempts[1].quality < attempts[1].correctness
    assert all(stub.total(RECIPE.rewards) < it.total(RECIPE.rewards) for it in attempts)


def test_of_failing_whole_functions_a_clean_attempt_earns_most_and_a_stub_least():
    source, kept = "def join(chunks):\n    ¦\n", 'return b"".join(map(bytes, chunks))'
    whole = replace(task(source, kept, tests="assert False"), id="join:whole")
    texts = [
        'return "".join(map(str, chunks))',
        'return "".join(map(eval, chunks))',
        "# Turn each of the chunks into bytes, and then join them.\n    return chunks",
    ]
    clean, weak, stub = reward_tested_group(whole, texts, [0.0] * 3)
    assert clean.quality > 3 * clean.correctness
    assert clean.total(RECIPE.rewards) > weak.total(RECIPE.rewards) > stub.total(RECIPE.rewards)


def test_a_failure_of_the_harness_is_not_judged():
    (earned,) = reward_tested_group(TASKS[0], ["int(item)"], [None])
    assert (earned.format, earned.correctness, earned.quality) == (1, None, None)


def test_a_text_that_leaves_a_body_without_its_header_breaks_the_syntax():
    source = "def size(item):\n    ¦\n        return len(item)\n    return 0\n"
    (earned,) = reward_tested_group(task(source, "if item:", tests="pass"), ["return 1"], [0.0])
    assert (earned.format, earned.quality) == (0, 0)


def test_with_no_sandbox_it_says_so_and_runs_nothing(monkeypatch, tmp_path, capsys):
    def refuse(_limits):
        raise SandboxUnavailable("There is no bubblewrap.")

    monkeypatch.setattr("burnish_trainer.data.problem_tasks.open_sandbox", refuse)
    texts = ["int(item)", f"open({str(tmp_path / 'ran')!r}, 'w')"]
    with sandbox_for(RECIPE, TextProgress()) as sandbox:
        right, wrong = passes(TASKS[0], texts, sandbox)
    assert right == 1 > 0.2 > wrong
    assert not (tmp_path / "ran").exists()
    assert "There is no bubblewrap. No test is run" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "fault"),
    [
        (["eval(item)"] * 12, ["int(item)"] * 12, ""),
        (["eval(item)"] * 12, ["item"] * 12, "it is right less often"),
        (["int(item)"] * 12, ["int(item, 10)"] * 12, "it is not clearly better"),
        (["eval(item) + 1"] * 12, ["item"] * 12, "it is cleaner only where it is wrong"),
        (["eval(item) + 1"] * 11 + ["eval(item)"], ["item"] * 11 + ["int(item)"], ""),
        (["eval(item)"] * 12, ["int(item)"] * 11 + ["item"], "it is right less often"),
        (["item"] * 12, ["eval(item)"] * 12, "it lowers quality"),
    ],
)
def test_the_gate_wants_cleaner_code_that_still_passes(sandbox, before, after, fault):
    places = [
        measure(fill_in, (old, new), (old, new), sandbox)
        for fill_in, old, new in zip(TASKS, before, after, strict=True)
    ]
    assert decide_on_problems(places, "the base model").fault == fault


@pytest.mark.slow
def test_own_problems_join_the_built_in_ones_unless_their_tests_are_unsound(
    sandbox, tmp_path, capsys
):
    sound = {
        "id": "mine",
        "dimension": "security",
        "prompt": "def read(item):\n",
        "clean": "    return int(item)\n",
        "tempting": "    return eval(item)\n",
        "tests": "assert read('7') == 7",
    }
    lines = [sound, sound | {"id": "lax", "tests": "assert read"}]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "own.toml").write_text('tasks = "problems"\nproblems = "own.jsonl"')
    parts = problem_split(load_recipe(str(tmp_path / "own.toml")), sandbox, TextProgress())
    train, held_out = ({t.id.split(":")[0] for t in side} for side in (parts.train, parts.held_out))
    assert "mine" in train | held_out
    assert "lax" not in train | held_out
    assert "Leaving out the problem 'lax'" in capsys.readouterr().err
    assert train.isdisjoint(held_out)
    assert len(held_out) >= 30


@pytest.mark.slow
def test_an_own_problem_replaces_the_built_in_one_of_its_id(tmp_path, capsys):
    name, own = train_only_problems()[0].id, parsing_problem(0)
    (file := tmp_path / "own.jsonl").write_text(json.dumps(asdict(own) | {"id": name}))
    parts = problem_split(RECIPE.model_copy(update={"problems": str(file)}), None, TextProgress())
    fill_ins = [
        fill_in for fill_in in parts.train + parts.held_out if problem_of(fill_in.id) == name
    ]
    assert {fill_in.tests.strip() for fill_in in fill_ins} == {own.tests}
    assert f"{name!r} replaces the built-in one" in capsys.readouterr().err
