from itertools import pairwise

import pytest

from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.functions import closeness, reward_group, should_add_kept
from tests.trainer.places import task

SOURCE = "import ast\n\n\ndef read(text, parse):\n    ast.parse(text)\n    return ¦\n"


def totals(place, texts):
    weights = load_recipe("personal").rewards
    return [
        sum(weight * (getattr(earned, name) or 0) for name, weight in weights)
        for earned in reward_group(place, texts)
    ]


def is_falling(values):
    return all(a > b for a, b in pairwise(values))


def test_samples_rank_by_how_much_they_help():
    texts = ["parse(text).value", "parse(text)", "parse(text).name", "text", "parse(text)) ]"]
    assert is_falling(totals(task(SOURCE, "parse(text).value"), texts))


def test_silence_earns_less_than_a_try_where_the_user_wrote_something():
    assert is_falling(totals(task(SOURCE, "parse(text)"), ["text", ""]))


def test_silence_is_best_where_the_user_refused_and_wrote_nothing():
    place = task("limit = 10¦\n", "", turned_down=" * 1024")
    silent, refused = totals(place, ["", " * 1024"])
    assert silent > refused


def test_length_alone_does_not_pay():
    kept = "parse(text)"
    assert closeness(kept, kept) == 1
    assert is_falling([closeness(kept[:end], kept) for end in range(len(kept), -1, -1)])
    assert is_falling([closeness(kept + " or x" * more, kept) for more in range(4)])


def test_resembling_the_refused_suggestion_costs_but_the_kept_text_does_not():
    texts = ["parse(text, 1)", "parse(text, 2)", "parse(text, 3)"]
    kept, refused, other = reward_group(task(SOURCE, texts[0], turned_down=texts[1]), texts)
    assert kept.correctness == 1
    assert other.correctness == closeness(texts[2], texts[0])
    assert refused.correctness == pytest.approx(other.correctness - 1)


def test_a_weakness_that_the_user_kept_is_not_reinforced():
    place = task(SOURCE, "eval(text)")
    texts = ["eval(text)", "eval(text)  # noqa", "ast.literal_eval(text)", "text"]
    weak, hidden, *others = totals(place, texts)
    assert max(weak, hidden) < min(others)
    assert not should_add_kept(place, ["text"], "always")


def test_quality_counts_in_proportion_to_correctness():
    right, wrong, weak = reward_group(
        task(SOURCE, "parse(text)"), ["parse(text)", "0", "eval(text)"]
    )
    assert (right.quality, wrong.quality) == (1, 0)
    assert 0 < weak.quality < weak.correctness / 2


def test_where_the_file_is_too_broken_only_correctness_is_judged():
    (earned,) = reward_group(task("def f(:\n    x = = ¦\n", "1"), ["1"])
    assert (earned.format, earned.correctness, earned.quality) == (None, 1, None)


@pytest.mark.parametrize(
    ("when", "habit", "samples", "added"),
    [
        ("recurring", "parse(", ["text", "parser(text)"], True),
        ("recurring", "parse(", ["text", "parse(1)"], False),
        ("recurring", "", ["text"], False),
        ("always", "", ["text"], True),
        ("always", "", ["text", "parse(text)"], False),
        ("never", "parse(", ["text"], False),
    ],
)
def test_when_the_kept_text_joins_its_group(when, habit, samples, added):
    assert should_add_kept(task(SOURCE, "parse(text)", habit=habit), samples, when) is added
