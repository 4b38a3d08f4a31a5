import io
import random

import pytest

from burnish_trainer.evaluation.intervals import wilson_interval
from burnish_trainer.reporting.blind import blind_pairs
from tests.evaluation.scripts import CLEAN, WEAK, script, write_problems

REVIEW = ("review", "--problems", "own.jsonl")


@pytest.fixture
def adapter(add_adapter):
    """It differs from the base model in eight problems of ten."""
    tasks, adapter = write_problems(10), add_adapter()
    script("base", tasks, lambda number: CLEAN if number < 2 else WEAK)
    script(adapter.id, tasks, lambda _: CLEAN)
    return adapter


@pytest.mark.parametrize("liked", [CLEAN, WEAK])
def test_choices_are_credited_to_whoever_wrote_the_text(
    burnish, adapter, monkeypatch, capsys, liked
):
    screens = []

    def choose(_question):
        screens.append(capsys.readouterr().out)
        return " A " if liked in screens[-1].partition("\nB:")[0] else "b"

    monkeypatch.setattr("builtins.input", choose)
    result = burnish(*REVIEW).out
    assert len(screens) == 8
    assert [screen for screen in screens if adapter.id in screen or "base" in screen] == []
    if liked == CLEAN:
        assert f"won 100% (95%: 68% to 100%).\nYou prefer {adapter.id}." in result
    else:
        assert "won 0% (95%: 0% to 32%).\nYou prefer base." in result


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("", "You judged no pair"),
        ("s\nQuit\na\n", "You judged no pair"),
        ("t\nwhat\n\ntie\nq\n", "in 0, and neither in 2.\nTies show no preference."),
        ("a\nt\n", "That could be chance"),
    ],
)
def test_ties_slips_quitting_and_the_end_of_input(burnish, adapter, monkeypatch, typed, told):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert told in burnish(*REVIEW).out


def test_input_that_is_closed_or_ends_in_half_a_character(burnish, adapter, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xff\nt\n\xc3"), "utf-8"))
    assert "neither in 1" in burnish(*REVIEW).out
    monkeypatch.setattr("sys.stdin", None)
    assert "stdin is closed" in burnish(*REVIEW, status=2).err


def test_nothing_to_choose_between(burnish, adapter):
    assert "the same for every task" in burnish(*REVIEW, adapter.id, adapter.id).out
    assert "two candidates, not 1" in burnish(*REVIEW, "base", status=2).err


def test_sides_and_order_are_random():
    tasks = write_problems(60)
    pairs = blind_pairs(tasks, [("old", "new")] * len(tasks), random.Random(0))
    assert 20 < sum(pair.texts == ("old", "new") for pair in pairs) < 40
    assert [pair.task for pair in pairs] != sorted((it.task for it in pairs), key=tasks.index)


def test_the_interval_solves_the_score_test():
    for share in wilson_interval(15, 20):
        assert abs(0.75 - share) / (share * (1 - share) / 20) ** 0.5 == pytest.approx(1.96, 1e-3)
