import random
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import pytest

from burnish_trainer.data.records import tasks_from
from burnish_trainer.data.split import split
from burnish_trainer.data.tasks import digest, task_from, with_habits
from burnish_trainer.recipe import load_recipe
from burnish_trainer.training.job import item_order
from tests.trainer.places import record, source, task


@pytest.mark.parametrize(
    ("outcome", "suggestion", "kept", "expected"),
    [
        ("accepted", "item", "item", ("item", "")),
        ("accepted", "item", "audit", ("audit", "")),
        ("rejected", "item", "audit", ("audit", "item")),
        ("undone", "item", "", ("", "item")),
        ("rejected", "item", "item.name", ("item.name", "")),
        ("mined", "", "item\nprint(1)\n", ("item", "")),
        ("mined", "", "  ", None),
        ("mined", "", 'login("••••••••")', None),
        ("unseen", "item", None, None),
    ],
)
def test_a_record_gives_its_kept_and_its_refused_text(outcome, suggestion, kept, expected):
    made = task_from(record(1, kept, suggestion, outcome))
    assert (made and (made.kept, made.turned_down)) == expected


def test_a_habit_is_an_opening_that_recurs_at_different_places():
    habitual = [task(source(n), f'log.event("{n}")') for n in range(3)]
    same_place = [task(source(9), "clock.now()")] * 5
    rare = [task(source(n), "items.pop()") for n in (5, 6)]
    habits = [made.habit for made in with_habits(habitual + same_place + rare)]
    assert habits == ["log.event("] * 3 + [""] * 7


def test_the_digest_notices_any_change():
    first, second = task(source(1), "a"), task(source(2), "b")
    variants = [[first, second], [second, first], [first], [first, replace(second, kept="c")]]
    assert len({digest(tasks) for tasks in variants}) == 4


def drawn(weights, groups, count, **keys):
    recipe = load_recipe("quality").model_copy(update=keys)
    return list(islice(item_order(recipe, weights, groups), count))


def test_each_pass_draws_every_item_in_a_new_order_and_heavy_ones_sooner():
    order = drawn([1e-9, *[1] * 6], 4, 14)
    assert sorted(order[:7]) == sorted(order[7:]) == list(range(7))
    assert order[:7] != order[7:]
    assert order[6] == order[13] == 0


def test_problems_are_replayed_in_batches_of_their_own():
    order = drawn([1] * 30, 4, 40, rehearse=0.2)
    batches = [{it >= 30 for it in order[start : start + 4]} for start in range(0, 40, 4)]
    assert batches == [*[{False}] * 4, {True}] * 2


def test_a_cluster_is_a_commit_or_a_sitting():
    times = [("mined", 5), ("mined", 5), ("mined", 6), ("typed", 9000), ("mined", 10_000.5)]
    made = [replace(record(1, outcome=it), time=time) for it, time in [*times, ("typed", 20_000)]]
    first, *others = [it.cluster for it in tasks_from(made)]
    assert [a == b for a, b in pairwise([first, *others])] == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("size", "spread", "trained"), [(40, {25: 40}, 1800), (85, {50: 20}, 1700)]
)
def test_a_thousand_places_spread_over_commits_of_which_none_is_trained_on(size, spread, trained):
    chance = random.Random(0)
    tasks = [
        task(f"{chance.random()}\n¦", str(chance.random()), id=n, cluster=str(n // size))
        for n in range(3400)
    ]
    parts = split(tasks, set())
    assert Counter(Counter(it.cluster for it in parts.held_out).values()) == spread
    assert ids(parts.train) == list(range(trained))


def numbered(count):
    return [task(source(number), "audit(item)", id=number) for number in range(count)]


def ids(tasks):
    return [made.id for made in tasks]


def test_the_newest_fifth_is_held_out_though_it_shares_a_habit_with_the_rest():
    parts = split(numbered(100), trained_on=set())
    assert ids(parts.held_out) == list(range(80, 100))
    assert ids(parts.train) == list(range(80))


def test_near_duplicates_of_a_held_out_task_are_not_trained_on():
    newest = source(49)
    twins = [
        task(newest.replace("¦", "aud¦"), "it(item)"),
        task(newest.replace("    ", "\t"), "audit( item )"),
        task(newest.replace("_49", "_94"), "audit(items)"),
        task(newest.replace("\n    return ¦", "¦"), "\n    return audit(item)\n    print(item)"),
    ]
    other_answer = task(newest, "sorted(item.parts)")
    parts = split([*twins, other_answer, *numbered(50)], trained_on=set())
    assert ids(parts.train) == [other_answer.id, *range(39)]


def test_nothing_like_what_the_active_adapter_has_seen_is_held_out():
    seen_twin = task(source(47), "audit(item)", id="old")
    parts = split([seen_twin, *numbered(50)], trained_on={"old", 49})
    assert ids(parts.held_out) == [*range(38, 47), 48]


def test_one_place_is_held_out_once():
    repeats = [task(source(60), "audit(item)", id=f"again {n}") for n in range(5)]
    parts = split(numbered(40) + repeats, trained_on=set())
    assert ids(parts.held_out) == [*range(31, 40), "again 4"]
    assert ids(parts.train) == list(range(31))
