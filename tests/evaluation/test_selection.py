import json
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest

from burnish.errors import BurnishError
from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_trainer.data.problem_tasks import problem_split
from burnish_trainer.data.problems import train_only_problems
from burnish_trainer.data.prompts import prompt_for
from burnish_trainer.evaluation.bodies import MAX_BODY_TOKENS, write_body
from burnish_trainer.evaluation.measurements import sandbox_of
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.evaluation.selection import Selection, draw, select_tasks
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.functions import passes
from tests.trainer.places import task


def tasks_of(tasks, **selection):
    return select_tasks(Selection(tasks, **selection), (), None, TextProgress())


def test_held_out_fill_ins_share_no_problem_with_training_and_a_limit_is_seeded():
    chosen = tasks_of(TaskSet.HOLES)
    trained = problem_split(load_recipe("quality"), None, TextProgress()).train
    assert {it.problem for it in chosen}.isdisjoint(it.id.rpartition(":")[0] for it in trained)
    assert 0 < sum(bool(it.rejected) for it in chosen) < len(chosen)
    assert (
        set(draw(chosen, 5, seed=0)) < set(draw(chosen, 9, seed=0)) != set(draw(chosen, 9, seed=1))
    )


@pytest.mark.parametrize("tasks", [TaskSet.WHOLE, TaskSet.HUMANEVAL, TaskSet.HUMANEVAL_HOLES])
def test_the_reference_passes_and_a_raise_fails(tasks):
    with sandbox_of(tasks, TextProgress()) as sandbox:
        results = [
            passes(it, [it.kept, "raise SystemError"], sandbox) for it in tasks_of(tasks, limit=8)
        ]
    assert [right for right, _ in results] == [1] * 8
    assert sum(wrong for _, wrong in results) <= (tasks is TaskSet.HUMANEVAL_HOLES)


def written(gguf, text):
    """The body that comes of a model that wants to write `text`, byte by byte."""
    vocabulary = LlamaVocabulary.load(gguf)
    prompt = prompt_for(task("class A:\n    def f(x):\n        ¦\n", ""), vocabulary, None)
    wanted = prompt.typed + text.encode()

    def predict(tokens, _guess):
        done = sum(len(vocabulary.pieces[token]) for token in tokens[len(prompt.tokens) :])
        scores = np.zeros(len(vocabulary.pieces))
        byte = wanted[done : done + 1]
        scores[vocabulary.pieces.index(byte) if byte else vocabulary.end] = 1
        return scores

    engine = SimpleNamespace(vocabulary=vocabulary, length=4096, predict=predict)
    engine.tuning = SimpleNamespace(draft=0)
    return write_body(engine, prompt)


@pytest.mark.parametrize("after", ["", "\n\n    def g(x):\n        pass", "\nprint(1)\n"])
@pytest.mark.parametrize(
    "body",
    [
        "x += 1\n\n" + "        x += 1\n" * 10 + "        return x",
        'return """\nnot the end\n"""',
        "return [  # it's open\n1,\n] + \\\nx",
    ],
)
def test_a_whole_body_ends_only_where_its_function_does(tiny_qwen_gguf, body, after):
    assert written(tiny_qwen_gguf, body + after) == body


def test_an_endless_body_keeps_its_whole_lines(tiny_qwen_gguf):
    body = written(tiny_qwen_gguf, "x += 12345\n        " * 100)
    assert {line.strip() for line in body.split("\n")} == {"x += 12345"}
    assert MAX_BODY_TOKENS - 40 < len(body) < MAX_BODY_TOKENS + 10


def test_own_problems_that_are_left_out_are_named_with_the_cause(tmp_path, capsys):
    common = {"dimension": "reliability", "tests": "assert f(2)"}
    lines = [
        common | {"id": "twice", "prompt": "def f(x):\n", "clean": "    return x*2\n"},
        common | {"id": "bits", "prompt": "def f(n):\n", "clean": "    return bin(n).count('1')\n"},
    ]
    (own := tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert {it.problem for it in tasks_of(TaskSet.HOLES, own=own)} == {"bits"}
    assert "'twice': no part of its solution makes a task" in capsys.readouterr().err
    with pytest.raises(BurnishError, match="an adapter was trained on 'bits', 'twice'"):
        select_tasks(Selection(TaskSet.HOLES, own), ["twice:0-9", "bits:0-9"], None, TextProgress())


def test_a_copy_of_a_problem_that_was_trained_on_is_left_out(tmp_path):
    trained = train_only_problems()[0]
    (own := tmp_path / "own.jsonl").write_text(json.dumps(asdict(trained) | {"id": "copy"}))
    with pytest.raises(BurnishError, match="an adapter was trained on 'copy'"):
        select_tasks(Selection(TaskSet.WHOLE, own), [f"{trained.id}:0-9"], None, TextProgress())
