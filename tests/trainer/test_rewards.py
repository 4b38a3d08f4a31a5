"""What the typist's episodes earn, and where a suggestion may stop."""

import math
import random
from itertools import pairwise

import pytest

from burnish_trainer.data.hunks import Hunk
from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.episodes import LineTask
from burnish_trainer.rewards.functions import closeness, line_qualities
from burnish_trainer.rewards.stops import Guess, Prediction, looks_along
from tests.trainer.places import task

WEIGHTS = load_recipe("personal").rewards


def predicted(line, guesses=None, hinted=None):
    """Tokens are parted by bars. The model is sure of each guess."""
    pieces, guessed = (it.encode().split(b"|") for it in (line, guesses or line))
    hints = hinted or {}
    return [
        Prediction(
            piece, Guess(guess, math.log(0.9)), (at in hints and Guess(hints[at], 0)) or None
        )
        for at, (piece, guess) in enumerate(zip(pieces, guessed, strict=True))
    ]


def stops(line, number=0):
    return [(stop.keys, stop.is_right) for stop in looks_along(line)[number].stops]


def earned(line, counts, **fields):
    """The reward when each look goes past so many stops."""
    looks = looks_along(line)
    counts = [*counts, *[0] * len(looks)]
    reach = [
        [at < count for at in range(len(look.stops))]
        for look, count in zip(looks, counts, strict=False)
    ]
    sample = LineTask(looks, reach, **{"quality": 1} | fields).sample(random.Random(0))
    return sample.earned.total(WEIGHTS)


def test_a_suggestion_stops_after_a_word_or_a_sign_and_never_inside_a_word():
    line = predicted(" get|_|total|(|cart|)|\n")
    assert stops(line) == [(9, True), (10, True), (14, True), (15, True)]


def test_a_wrong_token_ends_the_suggestion_and_a_word_that_goes_on_is_wrong():
    assert stops(predicted(" cart|.|total|\n", " cart|.|price|\n"))[-1] == (10, False)
    assert stops(predicted(" cart|s|\n", " cart|\n|\n")) == [(4, False)]


def test_the_first_letter_can_bring_the_right_word():
    line = predicted(" total|\n", " price|\n", {0: b" total"})
    assert (stops(line, 0), stops(line, 1)) == ([(5, False)], [(4, True)])


def test_a_token_that_ends_the_line_counts_up_to_the_break():
    assert stops(predicted(" run|():\n", " run|():\n\n"))[-1] == (6, True)


def test_stopping_before_the_doubt_beats_silence_which_beats_running_on():
    line = predicted(" cart|.|total|\n", " cart|.|price|\n")
    assert earned(line, [2]) > earned(line, [1]) > earned(line, []) == 0 > earned(line, [3])


def test_two_short_suggestions_cost_one_key_more_than_a_long_one():
    line = predicted(" return| total|\n")
    assert earned(line, [2]) == 11
    assert earned(line, [1, 1]) == 9, "the space is typed too"


def test_silence_is_best_where_the_user_refused_and_wrote_nothing():
    line = predicted("\n", " *")
    assert earned(line, [1], refused=" * 1024 * 1024 * 1024") == -21 < earned(line, [1]) < 0


def test_a_weakness_that_the_user_kept_is_not_reinforced():
    source = "def read(text):\n    text = text.strip()\n    return ¦\n"
    qualities = line_qualities(Hunk((task(source, "eval(text)"),)), 0)
    assert qualities[1] == qualities[2] == 1 > qualities[3]
    line = predicted(" eval|(|text|)|\n")
    assert earned(line, [4], quality=qualities[3]) < earned(line, []) < earned(line, [4])


def test_names_from_a_star_import_in_the_window_are_no_weakness():
    source = "from house import *\n\n\ndef read(text):\n    return ¦\n"
    assert line_qualities(Hunk((task(source, "journal.read(text)"),)), 0)[5] == 1


def test_where_the_window_is_too_broken_only_the_kept_text_is_judged():
    source = "x = = 1\n\n\ndef read(text):\n    return ¦\n"
    assert line_qualities(Hunk((task(source, "int(text)"),)), 0) == {5: 1}
    assert line_qualities(Hunk((task("def f(:\n    x = = ¦\n", "eval(text)"),)), 0) == {}


def test_length_alone_does_not_pay():
    kept = "parse(text)"
    shorter = [closeness(kept[:end], kept) for end in range(len(kept), -1, -1)]
    longer = [closeness(kept + " or x" * more, kept) for more in range(4)]
    assert shorter[0] == pytest.approx(1)
    assert all(a > b for values in (shorter, longer) for a, b in pairwise(values))
