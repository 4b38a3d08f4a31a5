"""The simulated typist's arithmetic and its corpora, with no model."""

import ast
from collections import Counter

import pytest

from bench.personal.corpus import Stretch, package
from bench.personal.figures import Showing, compare, tally
from bench.personal.judge import assert_hidden
from bench.personal.projects import project
from bench.personal.shuffle import shuffled
from burnish.feedback.record import Record
from burnish_server.suggest.generate import Step

STRETCH = Stretch("a.py", "x = f(1)\ny = g(2)\n", (0, 4, 9, 13), {13: "g"})
STEPS = {
    0: [Step(0.2, "x = f(1)")],
    4: [Step(0.9, "f(1)")],
    9: [Step(0.2, "y = h(2)")],
    13: [Step(0.6, "g(2)")],
}


@pytest.mark.parametrize(("threshold", "expected"), [(0.1, (7, 8, 1)), (0.5, (6, 0, 0))])
def test_a_pause_that_a_suggestion_covers_is_not_counted(threshold, expected):
    counts = tally(STRETCH, STEPS, threshold)
    names = ("characters saved", "wrong characters shown", "wrong suggestions shown")
    assert tuple(counts[name] for name in names) == expected


def test_figures_are_totals_and_habits_are_rates():
    strict, loose = (Showing("a", threshold, [STEPS] * 2) for threshold in (0.7, 0.5))
    figures = compare([STRETCH] * 2, strict, loose)["figures"]
    assert figures["characters saved"] == {"before": 6, "after": 12, "low": 6, "high": 6}
    assert (figures["exact at g, %"]["before"], figures["exact at g, %"]["after"]) == (0, 100)


def test_no_habit_shows_above_its_place():
    corpus = project("habits")
    for stretch in corpus.typed + corpus.held_out:
        ast.parse(stretch.text)
        assert Counter(stretch.habits.values()) == dict.fromkeys(corpus.habit_words, 1)
        for pause, habit in stretch.habits.items():
            assert pause in stretch.pauses
            assert_hidden(corpus, habit, stretch.text[:pause])
            with pytest.raises(AssertionError):
                assert_hidden(corpus, habit, stretch.text[: stretch.line_end(pause)])


def test_the_typist_s_project_holds_nothing_of_a_held_out_file(tmp_path):
    corpus = package("json")
    corpus.write(tmp_path, held_out=False)
    assert {bool((tmp_path / s.name).read_bytes()) for s in corpus.typed} == {True}
    assert {bool((tmp_path / s.name).read_bytes()) for s in corpus.held_out} == {False}


def test_shuffling_moves_every_verdict_and_no_place():
    records = [Record(str(n), n, "a.py", f"v{n} = ", "", "", "mined", str(n)) for n in range(9)]
    moved = shuffled(records)
    assert [record.prefix for record in moved] == [record.prefix for record in records]
    assert sorted(record.kept for record in moved) == [record.kept for record in records]
    assert all(record.kept != record.id for record in moved)
