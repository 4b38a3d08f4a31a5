"""The threshold follows the user's outcomes, for simulated models whose true chances are known."""

import random

import pytest

from burnish.feedback.erasure import RecordFilter
from burnish.feedback.store import FeedbackStore
from burnish.prompt.calibration import MAX_THRESHOLD, Observation, fit_curve
from burnish.prompt.context import Context
from burnish_lsp.outcomes.calibration import PRIOR, Calibration, Prediction

PREDICTION = Prediction("model", Context("a.py", "x = ", "\ny"), "f(a)", 0.9)


@pytest.mark.parametrize(
    ("document", "verdict"),
    [
        ("x = f(a)\ny", True),
        ("x = f(a) + 1\ny", True),
        ("x = f(\ny", None),
        ("x = f()\ny", None),
        ("x = g\ny", False),
        ("x = f(b)\ny", False),
        ("z = g\ny", None),
        ("x = ", None),
    ],
)
def test_the_next_keys_say_whether_a_suggestion_was_right(document, verdict):
    assert PREDICTION.verdict(document) is verdict


@pytest.mark.parametrize("power", [0.5, 1, 3])
def test_the_threshold_settles_where_the_chance_is_as_asked(power):
    """Only what is shown is ever observed."""
    chance, observed, threshold = random.Random(0), [], 0.7
    for _ in range(10):
        shown = [chance.uniform(threshold, 1) for _ in range(50)]
        observed += [Observation(it, chance.random() < it**power) for it in shown]
        threshold = fit_curve(observed, PRIOR).threshold(0.7)
    assert threshold**power == pytest.approx(0.7, abs=0.07)


def test_a_model_that_is_never_right_still_gets_some_chances():
    assert fit_curve([Observation(0.9, False)] * 500, PRIOR).threshold(0.7) == MAX_THRESHOLD


def test_verdicts_are_kept_for_each_model_until_all_is_forgotten(home):
    (home / "calibration.json").write_text("[1")
    for _ in range(10):
        Calibration().learn(PREDICTION, is_right=False)
    assert Calibration().threshold("model", 0.7) > 0.8
    assert Calibration().threshold("other", 0.7) == pytest.approx(0.7)
    with FeedbackStore() as store:
        store.forget(RecordFilter())
    assert Calibration().threshold("model", 0.7) == pytest.approx(0.7)
