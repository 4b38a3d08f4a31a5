"""Characters saved at the same noise, and how often chance alone passes the gate."""

import numpy as np
import pytest

from bench.promotions import promoted_share
from burnish_server.suggest.generate import Step
from burnish_trainer.evaluation.replay import counts_of
from burnish_trainer.evaluation.savings import THRESHOLDS, is_clear, saved_at_noise, savings
from burnish_trainer.evaluation.typist import looks

CURVE = np.array([[120.0, 90], [100, 40], [80, 14], [40, 2]])


@pytest.mark.parametrize(
    ("counts", "saved"),
    [(CURVE, 90), (CURVE[2:], 80), (CURVE[:2], 0), (np.zeros((4, 2)), 0)],
)
def test_a_model_is_read_between_the_two_thresholds_around_the_noise(counts, saved):
    assert saved_at_noise(counts, 0.3) == pytest.approx(saved)


def test_showing_more_is_no_gain():
    bolder = np.array([[130.0, 150], *CURVE[:-1]])
    change = savings([np.array([CURVE, bolder]) * size for size in range(1, 11)], 550)
    assert change.before == change.after == pytest.approx(9)


def test_a_gain_in_one_large_commit_is_not_clear_and_the_same_in_many_is():
    tie = np.array([CURVE, CURVE])
    in_one = [np.array([CURVE, 5 * CURVE]), *[tie] * 19]
    in_all = [np.array([CURVE, (1.15 + 0.1 * (n % 2)) * CURVE]) for n in range(20)]
    assert savings(in_one, 400).after == pytest.approx(savings(in_all, 400).after)
    assert savings(in_one, 400).low < 0 < savings(in_all, 400).low
    assert (is_clear(in_one, 400), is_clear(in_all, 400), is_clear(in_all[:5], 100)) == (0, 1, 0)


def test_the_typist_takes_only_what_is_wholly_right_and_does_not_look_inside_it():
    text = "total = price * count"
    steps = {
        0: [Step(0.9, "total"), Step(0.6, "total = price"), Step(0.45, "total = price + 1")],
        8: [Step(0.7, "price")],
    }
    counts = dict(zip(THRESHOLDS, counts_of(text, looks(text), steps).tolist(), strict=True))
    assert [counts[it] for it in (0.4, 0.6, 0.7, 0.9, 0.95)] == [
        [0, 17],
        [12, 0],
        [8, 0],
        [4, 0],
        [0, 0],
    ]


def test_an_equal_adapter_is_seldom_promoted_and_a_better_one_soon():
    assert promoted_share(500, 0, trials=120)[0] <= 0.05
    share, places = promoted_share(1000, 0.3, trials=20)
    assert share > 0.9
    assert places < 700
