import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from burnish.registry.adapters import Registry
from burnish_trainer.data.problems import builtin_problems
from tests.evaluation.scripts import CLEAN, WEAK, WRONG, script, write_problems
from tests.random_model import make_random_adapter
from tests.trainer.places import parsing_problem, store_records

OWN = ("--problems", "own.jsonl")


@pytest.fixture
def evaluate(burnish):
    return lambda *arguments: json.loads(burnish("eval", "--json", "--samples", *arguments).out)


def values(result, key):
    return [figure["value"] for figure in result["groups"]["all"]["figures"][key]]


def texts(result, number):
    return [sample["completions"][number]["text"] for sample in result["samples"]]


def ids(result):
    return [sample["id"] for sample in result["samples"]]


def test_figures_come_from_real_tests_and_real_findings(evaluate, burnish, add_adapter):
    tasks, adapter = write_problems(16), add_adapter()
    script("base", tasks, lambda number: WRONG if number < 4 else WEAK)
    script(adapter.id, tasks, lambda _: CLEAN)
    result = evaluate(*OWN)
    weak = values(result, "quality_passing")[0]
    assert weak < 0.5
    assert values(result, "pass_rate") == [0.75, 1]
    assert values(result, "security") == pytest.approx([weak, 1])
    assert values(result, "performance") == [1, 1]
    assert values(result, "quality") == pytest.approx([0.25 + 0.75 * weak, 1])
    assert values(result, "earned") == pytest.approx([0.75 * weak, 1])
    gain = result["groups"]["all"]["figures"]["pass_rate"][1]
    assert 0 < gain["low"] < gain["change"] == 0.25 < gain["high"] <= 0.5

    lines = burnish("eval", *OWN, "--samples").out.splitlines()
    row = next(line.split() for line in lines if line.startswith("pass rate"))
    assert (row[2:5], row[-1]) == (["0.750", "1.000", "+0.250"], "*")
    assert not next(line for line in lines if "performance" in line).endswith("*")
    assert f"-- {adapter.id}: passes, quality 1.00" in lines
    assert "    return eval(item)" in lines


def test_an_adapter_changes_the_text_and_a_second_call_writes_nothing(burnish, add_adapter):
    adapter = add_adapter()
    first, second = (burnish("eval", "--limit", 6, "--json", "--samples") for _ in range(2))
    result = json.loads(first.out)
    assert [it["name"] for it in result["contenders"]] == ["base", adapter.id]
    assert texts(result, 0) != texts(result, 1)
    assert result["groups"]["weak"]["tasks"] == sum(it["weak"] for it in result["samples"])
    assert ("writes 6" in first.err, "writes" in second.err, second.out) == (True, False, first.out)
    assert "writes 2 " in burnish("eval", "--limit", 8).err


def test_a_damaged_cache_is_written_again(evaluate, home):
    write_problems(1)
    first = evaluate("base", *OWN)
    for file in (home / "completions").iterdir():
        file.write_bytes(b'"\xff')
    assert evaluate("base", *OWN) == first


def test_a_candidate_is_a_model_an_id_or_a_folder(evaluate, add_adapter, tiny_qwen_gguf):
    write_problems(2)
    adapter = add_adapter()
    Registry().activate(adapter.base, adapter.id)
    Path("peft").mkdir()
    make_random_adapter(Path("peft"), 64)
    result = evaluate(tiny_qwen_gguf, "base", "active", adapter.id, ".", "peft", *OWN)
    bare, base, *adapted = (tuple(texts(result, number)) for number in range(6))
    assert bare == base
    assert len({base, *adapted}) == len({*adapted}) + 1 == 2


def test_the_default_is_the_active_adapter_and_else_the_newest(evaluate, add_adapter):
    write_problems(1)
    older, newer = add_adapter(), add_adapter()
    assert evaluate(*OWN)["contenders"][1]["name"] == newer.id
    Registry().activate(older.base, older.id)
    assert evaluate(*OWN)["contenders"][1]["name"] == older.id


def test_problems_that_were_trained_on_or_are_unsound_are_left_out(evaluate, add_adapter):
    seen = parsing_problem(0)
    twin = replace(seen, id="twin")
    unsound = replace(parsing_problem(9), clean="    return 7 * 7\n", tests="pass")
    other = replace(seen, id="other", prompt="def f(n):\n", clean="    return n + 1000\n")
    built_in = builtin_problems()[0]
    copy = replace(built_in, id="copy")
    write_problems(
        1, twin, copy, unsound, replace(other, tests="assert f(1) == 1001", tempting=None)
    )
    add_adapter(trained_on=[seen.fill_ins()[0].id, f"{built_in.id}:0-1"])
    assert ids(evaluate(*OWN, "--tasks", "whole")) == ["other:whole"]


def test_feedback_is_held_out_and_never_cached(evaluate, add_adapter, home):
    store_records(range(14))
    add_adapter(trained_on=[f"r{number}" for number in range(10, 14)])
    result = evaluate("--tasks", "feedback")
    assert ids(result) == [f"r{number}" for number in range(10)]
    assert (result["judged_by"], values(result, "saved")) == ("closeness", [0, 0])
    assert list((home / "completions").iterdir()) == []


def test_without_a_sandbox_nothing_runs_and_it_says_so(burnish, evaluate, monkeypatch, tmp_path):
    script("base", write_problems(2), lambda number: CLEAN if number else "open('ran', 'w')")
    monkeypatch.setenv("PATH", str(tmp_path))
    done = burnish("eval", "base", *OWN)
    assert "No test is run" in done.err
    assert ("No test was run" in done.out, "pass rate" in done.out) == (True, False)
    assert 0.5 < values(evaluate("base", *OWN), "closeness")[0] < 0.75
    assert not Path("ran").exists()


def test_samples_cannot_drive_the_terminal(burnish):
    script("base", write_problems(1), lambda _: "'\x1b[2J[red]\u202e'")
    assert "'\\x1b[2J[red]\\u202e'" in burnish("eval", "base", *OWN, "--samples").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "has no adapter to compare it with yet"),
        (["active"], "has no active adapter"),
        (["quality-20260101-abcdef"], "is none of `burnish adapters list`"),
        (["base", "--tasks", "feedback"], "none of your 0 usable records"),
        (["base", "--tasks", "humaneval", *OWN], "--problems does not go with"),
        (["base", *OWN], "Cannot read own.jsonl"),
        (["base", "--limit", "0"], "--limit"),
        (["broken"], "cannot read the adapter in broken"),
    ],
)
def test_errors_name_their_cause(burnish, arguments, message):
    Path("broken").mkdir()
    Path("broken/adapter_config.json").write_text("{}")
    assert message in burnish("eval", *arguments, status=2).err


def test_an_adapter_for_another_base_is_an_error(burnish, add_adapter):
    write_problems(1)
    add_adapter(width=32)
    assert "cannot use the adapter" in burnish("eval", *OWN, status=2).err


def test_a_damaged_adapter_is_named_and_not_measured(burnish, add_adapter):
    gguf = add_adapter().gguf
    gguf.write_bytes(gguf.read_bytes()[:-4] + b"rot!")
    assert "is missing or damaged" in burnish("eval", "--limit", 1, status=2).err


def test_a_file_with_no_sound_problem_says_so(burnish):
    write_problems(0, replace(parsing_problem(0), tests="pass"))
    assert "every problem in own.jsonl was left out" in burnish("eval", "base", *OWN, status=2).err


def test_it_runs_where_torch_cannot_be_imported(add_adapter):
    add_adapter()
    program = "import sys; sys.modules.update(torch=None, transformers=None)\n"
    program += "import burnish_trainer.reporting.page, burnish.cli; burnish.cli.main()"
    command = [sys.executable, "-c", program, "eval", "--tasks", "humaneval", "--limit", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.startswith("HumanEval: 1 task of 1 problem"), done.stderr


@pytest.mark.model
def test_the_real_model_writes_a_whole_body_that_passes(evaluate, smollm, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", smollm.name)
    problem = {
        "id": "add",
        "dimension": "reliability",
        "prompt": 'def add(a, b):\n    """Return the sum of a and b."""\n',
        "clean": "    return b + a\n",
        "tests": "assert add(2, 3) == 5",
    }
    Path("own.jsonl").write_text(json.dumps(problem))
    result = evaluate("base", *OWN, "--tasks", "whole")
    assert (texts(result, 0), values(result, "pass_rate")) == (["return a + b"], [1])
