"""The fitted threshold, for simulated adapters whose true chances are known."""

import random
from statistics import fmean

import pytest

from burnish_server.suggest.generate import Step
from burnish_server.suggest.offers import Offers
from burnish_trainer.evaluation.threshold import fit_threshold
from burnish_trainer.rewards.keystrokes import keystrokes


def outcome(confidence, is_right, text="self.total"):
    return Offers(text, (Step(confidence, text),)), text if is_right else "other"


def simulated(count, chance_of, seed):
    chance = random.Random(seed)
    return [
        outcome(sure := chance.random(), chance.random() < chance_of(sure), "x" * (2 + n % 30))
        for n in range(count)
    ]


def saved_and_wrong(outcomes, threshold):
    typed = [keystrokes(offers.at(threshold), kept) for offers, kept in outcomes]
    return sum(keys.saved for keys in typed), sum(keys.wrong > 0 for keys in typed)


@pytest.mark.parametrize("chance_of", [lambda sure: sure, lambda sure: 0.8 * sure**2])
def test_fitted_on_200_places_it_hides_many_wrong_suggestions_and_few_right_ones(chance_of):
    unseen = simulated(3000, chance_of, seed=-1)
    saved, wrong = saved_and_wrong(unseen, 0.1)
    fits = [fit_threshold(simulated(200, chance_of, seed)) for seed in range(12)]
    after = [saved_and_wrong(unseen, threshold) for threshold in fits]
    assert fmean(its_saved for its_saved, _ in after) > 0.95 * saved
    assert min(its_saved for its_saved, _ in after) > 0.92 * saved
    assert fmean(its_wrong for _, its_wrong in after) < 0.8 * wrong


def test_one_lucky_guess_does_not_hold_the_threshold_down():
    places = simulated(200, lambda sure: sure**2, seed=0)
    lucky = outcome(0.101, True, "x" * 40)
    assert fit_threshold([*places, lucky]) > 0.8 * fit_threshold(places) > 0.15


def test_what_is_likelier_right_than_wrong_is_never_hidden():
    habits = [outcome(0.999, True)] * 150
    assert fit_threshold(habits) == 0.1
    assert 0.2 < fit_threshold([*habits, *[outcome(0.2, False)] * 20, outcome(0.8, True)]) < 0.8


def test_a_later_line_counts_by_its_own_confidence():
    block = Offers("", (Step(0.9, "\n    start()"), Step(0.2, "\n    start()\n    stop()")))
    assert 0.2 < fit_threshold([(block, "\n    start()\n    wait()")] * 30) <= 0.9
    assert fit_threshold([(block, "\n    start()\n    stop()")] * 30) == 0.1


def test_too_little_evidence_fits_nothing():
    assert fit_threshold([]) is None
    assert fit_threshold(simulated(25, lambda sure: sure, seed=0)) is None
    assert fit_threshold(simulated(200, lambda _: 0.01, seed=0)) is None
