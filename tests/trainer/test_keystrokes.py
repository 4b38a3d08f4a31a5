import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish_trainer.rewards.keystrokes import Keystrokes, keystrokes


@pytest.mark.parametrize(
    ("suggestion", "wanted", "saved", "wrong"),
    [
        ("total", "total", 4, 0),
        ("total", "total + 1", 4, 0),
        ("total + 1", "total", 0, 9),
        ("totals", "total_", 0, 6),
        ("", "total", 0, 0),
        ("total", "", 0, 5),
        ("a = 1\nb = 2", "a = 1\nb = 2", 9, 0),
        ("a = 1\nb = 3\nc = 4", "a = 1\nb = 2\nc = 4", 4, 12),
        ("a = 1\nb = 2", "a = 12\nb = 2", 4, 6),
        ("\n    pass", "\n    pass", 8, 0),
        ("\n    pass", "\n    return", 0, 9),
    ],
)
def test_the_typist_takes_whole_lines_for_one_key_each(suggestion, wanted, saved, wrong):
    assert keystrokes(suggestion, wanted) == Keystrokes(saved, wrong)


@given(st.text("ab \n", max_size=8), st.text("ab \n", max_size=8))
def test_nothing_saves_more_than_the_wanted_text(suggestion, wanted):
    assert 0 <= keystrokes(suggestion, wanted).saved <= keystrokes(wanted, wanted).saved
