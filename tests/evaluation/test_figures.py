import random

import pytest

from burnish.quality.reward.verdict import Verdict
from burnish_trainer.evaluation.figures import compare, figures_of
from burnish_trainer.evaluation.measurements import Measurement, Row
from burnish_trainer.evaluation.measures import measures_for
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.reporting.table import _TITLES
from tests.trainer.places import task

MEASURES = {it.key: it for it in measures_for(tested=True, feedback=False)}


def row(problem, *rights):
    marks = (Measurement("x", "x", right, True, Verdict(judged=True)) for right in rights)
    return Row(task("¦", "x", id=f"{problem}:0-1", tests="pass"), tuple(marks))


def test_more_fill_ins_of_the_same_problems_make_nothing_surer():
    rows = [row(number, 0.0, float(number % 3 == 0)) for number in range(15)]
    once = figures_of(MEASURES["pass_rate"], rows)
    assert once[1].high - once[1].low > 0.3
    assert figures_of(MEASURES["pass_rate"], rows + rows[:5] * 20) == once


def test_a_task_that_the_harness_failed_on_is_left_out_for_all():
    first, second = figures_of(MEASURES["pass_rate"], [row(0, 1.0, 1.0), row(1, 0.0, None)])
    assert (first.value, second.value, second.problems) == (1, 1, 1)


def test_a_candidate_that_passes_nothing_has_no_quality_among_passing():
    first, second = figures_of(MEASURES["security"], [row(n, 0.0, 1.0) for n in range(12)])
    assert (first.value, second.value, second.change, second.low) == (None, 1, None, None)


def test_few_problems_give_a_change_and_no_interval():
    figure = compare([0.0] * 3 + [None] * 20, [1.0] * 23)
    assert (figure.change, figure.low, figure.high) == (1, None, None)


def test_the_interval_among_passing_samples_is_that_of_resampling_whole_problems():
    chance = random.Random(1)
    levels = [chance.random() for _ in range(80)]
    pairs = [
        [
            level + gain if chance.random() < share else None
            for gain, share in ((0, 0.5), (0.2, 0.7))
        ]
        for level in levels
    ]
    drawn = (zip(*chance.choices(pairs, k=80), strict=True) for _ in range(2000))
    changes = sorted(mean(after) - mean(before) for before, after in drawn)
    figure = compare(*zip(*pairs, strict=True))
    assert (figure.low, figure.high) == pytest.approx((changes[50], changes[-50]), abs=0.015)


def mean(values):
    known = [value for value in values if value is not None]
    return sum(known) / len(known)


def test_every_task_set_has_a_title():
    assert _TITLES.keys() == set(TaskSet)
