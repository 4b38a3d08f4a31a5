"""The gate's decision, given what the two adapters suggested."""

import random
from contextlib import closing

import numpy as np
import pytest

from burnish_server.suggest.generate import Step
from burnish_server.suggest.offers import Offers
from burnish_trainer.evaluation.gate import decide_on_feedback, with_skills_checked
from burnish_trainer.evaluation.intervals import paired
from burnish_trainer.evaluation.measurements import measure, measure_offered
from burnish_trainer.evaluation.replay import counts_of
from burnish_trainer.evaluation.savings import savings
from burnish_trainer.evaluation.typist import looks
from burnish_trainer.sandbox import open_sandbox
from tests.trainer.places import HABIT, source, task

TASKS = [task(source(number), HABIT) for number in range(20)]


def counts(text, kept):
    return counts_of(kept, looks(kept), {0: [Step(0.8, text)]})


def decide(before, after, tasks=TASKS, shown=None):
    """Each adapter's likeliest lines are shown, unless others are."""
    texts = list(zip(before, after, strict=True))
    rows = [measure(t, both, both, None) for t, both in zip(tasks, texts, strict=True)]
    pairs = [
        np.array([counts(text, t.kept) for text in both])
        for t, both in zip(tasks, shown or texts, strict=True)
    ]
    return decide_on_feedback(savings(pairs, len(tasks)), len(tasks), rows, "the base model")


def test_a_clear_gain_is_promoted_in_a_plain_sentence_and_then_its_figures():
    sentence, figures = decide(["audit(it"] * 20, [HABIT] * 10 + ["audit(it"] * 10).lines
    assert sentence == "The new adapter is now active, as it saves 21% more typing."
    assert figures.startswith("On 20 held-out places, against the base model at the same noise")
    assert "characters saved a place went from 7.0 to 8.5 (95%: +" in figures


def test_a_tie_a_loss_and_a_lucky_gain_are_refused():
    for before, after in [
        ([HABIT] * 20, [HABIT] * 20),
        ([HABIT] * 20, ["item"] * 20),
        (["item"] * 20, [HABIT] * 2 + ["item"] * 18),
    ]:
        result = decide(before, after)
        assert not result.promoted
        assert "is not active, as it is not clearly better" in result.sentence


def test_a_gain_bought_with_weaknesses_is_refused():
    result = decide(["item"] * 20, [HABIT] * 17 + ["eval(item)"] * 3)
    assert result.changes["saved"].low > 0
    assert not result.promoted
    assert "it lowers quality" in result.sentence


def test_a_gain_bought_with_noise_is_refused():
    result = decide([""] * 20, [HABIT] * 6 + ["audit(item, item, item, item, item)"] * 14)
    assert (result.promoted, result.changes["saved"].after) == (False, 0)


def test_quality_that_was_not_judged_does_not_pass_for_clean():
    broken = [task(f"def f{n}(:\n    x = = ¦\n", "value") for n in range(20)]
    result = decide(["other"] * 20, ["value"] * 20, broken)
    assert not result.promoted
    assert "could not be judged" in result.sentence


def test_a_baseline_that_is_too_unsure_to_speak_is_not_taken_for_flawless():
    before, after = (["eval(item)"] * 3 + [rest] * 17 for rest in ("item", HABIT))
    assert decide(before, after, shown=[("", HABIT)] * 20).promoted


@pytest.mark.parametrize(("confidences", "counts_against"), [((0.01, 0.2), 1), ((0.01, 0.05), 0)])
def test_a_weak_line_counts_wherever_it_could_be_offered(confidences, counts_against):
    offered = map(Offers, ("item", "eval(item)"), ((), ()), confidences)
    before, after = measure_offered(TASKS[0], list(offered)).measured
    assert (after.quality < before.quality) == counts_against


def test_a_few_places_decide_nothing():
    assert not decide(["item"] * 5, [HABIT] * 5, TASKS[:5]).promoted


def test_the_interval_has_the_width_that_theory_gives():
    chance = random.Random(1)
    change = paired([(base := chance.gauss(0, 50), base + chance.gauss(1, 2)) for _ in range(400)])
    assert change.low < 1 < change.high
    assert 0.33 < change.high - change.low < 0.45  # 2 * 1.96 * 2 / sqrt(400) = 0.39


@pytest.mark.slow
@pytest.mark.parametrize(
    ("after", "fault"),
    [
        (["int(item)"] * 19 + ["item"], ""),
        (["int(item)"] * 14 + ["item"] * 6, "it is right less often on held-out problems"),
        (["int(item)"] * 14 + ["eval(item)"] * 6, "it lowers quality on held-out problems"),
    ],
)
def test_a_personal_gain_may_not_cost_what_was_learned_on_problems(after, fault):
    fill_ins = [
        task(f"def f{n}(item):\n    return ¦\n", "int(item)", tests=f"assert f{n}('7') == 7")
        for n in range(20)
    ]
    with closing(open_sandbox()) as sandbox:
        texts = [("int(item)", new) for new in after]
        rows = [measure(it, own, own, sandbox) for it, own in zip(fill_ins, texts, strict=True)]
    result = with_skills_checked(decide(["item"] * 20, [HABIT] * 20), rows, "q")
    assert result.fault == fault
    assert "on 20 problems, against q, the pass rate went from 1.00 to " in result.sentence
