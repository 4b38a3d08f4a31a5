from dataclasses import replace

import pytest

from burnish.prompt.context import Context
from burnish_lsp.suggest.debounce import Debounce
from burnish_lsp.suggest.offer import Offer, next_place, rest_of


def at(source):
    return Context("a.py", *source.split("¦"))


@pytest.mark.parametrize(
    ("later", "rest"),
    [
        ("x = ¦\ny", 'f("a", b)'),
        ("x = f¦\ny", '("a", b)'),
        ("x = f(¦)\ny", '"a", b'),
        ('x = f("¦")\ny', "a"),
        ('x = f("a¦")\ny', ""),
        ('x = f("a", b)¦\ny', None),
        ("x = g¦\ny", None),
        ("x = ¦\nz", None),
        ("x = ¦)\ny", None),
        ("x = ¦q\ny", None),
        ("x =¦\ny", None),
        ("w = f¦\ny", None),
    ],
)
def test_an_offer_lasts_only_while_its_start_is_typed(later, rest):
    left = rest_of(Offer("id", 'f("a", b)', "", at("x = ¦\ny")), at(later))
    assert (left and left.text) == rest


def test_a_guess_that_was_asked_for_comes_back_only_if_harmless_and_followed():
    guess = Offer("id", "f(a)", "", at("x = ¦"), by_hand=True)
    assert rest_of(guess, at("x = ¦")) is None
    assert rest_of(guess, at("x = f¦")).text == "(a)"
    assert rest_of(replace(guess, harmful=True), at("x = f¦")) is None


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("def f():\n    g(¦)\nz", "1", "def f():\n    g(1)\n    ¦\nz"),
        ("def f():\n\tif ¦", "a:", "def f():\n\tif a:\n\t\t¦"),
        ("x = ¦", "f(", None),
        ("def f():\n    ¦", "return 1", None),
    ],
)
def test_the_next_place_is_on_the_following_line(source, text, expected):
    assert next_place(Offer("id", text, "", at(source))) == (expected and at(expected))


def test_the_next_place_is_right_after_a_part_of_a_line():
    assert next_place(Offer("id", "f(", "", at("x = ¦\nz"), ends_line=False)) == at("x = f(¦\nz")


def waits(gaps):
    debounce, now, found = Debounce(), 0.0, []
    for gap in gaps:
        now += gap
        debounce.key(now)
        found.append(debounce.delay(now))
    return found


def test_only_a_burst_is_waited_out():
    assert waits([1, 0.2, 0.15, 0.3]) == [0] * 4
    first, *others, after_pause = waits([1, *[0.05] * 19, 1])
    assert first == after_pause == 0
    assert min(others) > 0.05
