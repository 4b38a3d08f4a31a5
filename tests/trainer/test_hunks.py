"""Records become hunks, whose tokens are those that the editor would have sent."""

from dataclasses import replace

import pytest

from burnish.prompt.context import Context, Piece
from burnish_server.convert.model import convert_model
from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_trainer.data.hunk_examples import hunk_examples
from burnish_trainer.data.hunks import hunks_of
from burnish_trainer.data.tasks import Task

LINES = [f"    größe_{n} = compute({n})" for n in range(120)]


def mined(*numbers, lines=LINES, **fields):
    """The tasks that a commit which added these lines would give."""
    return [
        Task(
            f"line {n}",
            Context(
                "app.py",
                "def f():\n" + "".join(f"{it}\n" for it in lines[:n]) + "    ",
                "".join(f"\n{it}" for it in lines[n + 1 :]),
                (Piece("other.py", "LIMIT = 3"),),
            ),
            lines[n].strip(),
            **fields,
        )
        for n in numbers
    ]


@pytest.fixture(params=["left to right", "fill-in"])
def vocabulary(request, tmp_path):
    if request.param == "left to right":
        return LlamaVocabulary.load(request.getfixturevalue("smollm").gguf)
    convert_model(request.getfixturevalue("tiny_qwen"), tmp_path / "tiny.gguf", "f16")
    return LlamaVocabulary.load(tmp_path / "tiny.gguf")


def taught(example, vocabulary):
    return {
        line.number - 2: vocabulary.decode(example.tokens[at] for at in line.tokens)
        .decode()
        .strip()
        for line in example.lines
    }


def test_lines_that_follow_each_other_are_one_hunk():
    other_commit = mined(63, cluster="later")
    found = hunks_of([*mined(10, 11, 13, 60, 61, 62), *other_commit, *mined(5)], 512)
    assert [len(hunk.tasks) for hunk in found] == [3, 3, 1, 1]


def test_one_pass_teaches_the_hunk_and_its_window_behind_the_pieces(vocabulary):
    (example,) = hunk_examples(mined(60, 61, 62), [], vocabulary, 512)
    lines = taught(example, vocabulary)
    assert lines == {n: LINES[n].strip() for n in range(min(lines), 63)}
    assert 20 < min(lines) < 58
    assert b"LIMIT = 3" in vocabulary.decode(example.tokens[: example.lines[0].tokens.start])
    assert [bool(line.task) for line in example.lines][-4:] == [False, True, True, True]


def test_a_fill_in_model_reads_no_line_of_the_hunk_ahead_and_is_taught_to_end(vocabulary):
    (example,) = hunk_examples(mined(60, 61), [], vocabulary, 512)
    text = vocabulary.decode(example.tokens).decode()
    assert text.count(LINES[61]) == 1
    ends = example.tokens[example.lines[-1].tokens[-1]] == vocabulary.end
    assert ends == (LINES[62] in text) == ("<|fim_middle|>" in vocabulary.special)


def test_no_window_teaches_a_line_twice_or_one_that_is_held_out_or_masked(vocabulary):
    lines = [*LINES[:56], '    token = "••••••••"', *LINES[57:]]
    lines[59] = "    print(sorted(locals()))"
    tasks = [it for n in (57, 60, 62) for it in mined(n, lines=lines, cluster=str(n))]
    (twin,) = mined(59, lines=lines)
    held_out = replace(twin, context=replace(twin.context, path="copy.py"))
    examples = hunk_examples(tasks, [held_out], vocabulary, 512)
    numbers = [number for example in examples for number in taught(example, vocabulary)]
    assert len(examples) == 1, "the newest window has the older hunks' lines"
    assert {55, 57, 58, 60, 61, 62} <= set(numbers)
    assert {56, 59}.isdisjoint(numbers)


def test_a_record_inside_a_line_teaches_the_closers_that_the_editor_put_there(vocabulary):
    (task,) = mined(0, lines=["    print(total)"])
    context = replace(task.context, prefix=task.context.prefix + "print(", suffix=")\n")
    (example,) = hunk_examples([replace(task, context=context, kept="total")], [], vocabulary, 512)
    assert taught(example, vocabulary)[0].startswith("print(total")
