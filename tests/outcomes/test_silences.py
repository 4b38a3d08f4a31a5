"""Places where the model was asked and offered nothing."""

import pytest

from burnish_lsp.outcomes.tracker import FOLLOW_FOR, IGNORED_AFTER
from tests.outcomes.editor import Editor

PASTE = "one(1)\ntwo(2)\n"


@pytest.fixture
def editor():
    editor = Editor("a = 1\n¦\nz = 9\n")
    editor.silence()
    return editor


def type_asking(editor, keys):
    for key in keys:
        editor.type(key)
        editor.silence()


def test_each_line_gives_one_record_from_its_first_place(editor):
    type_asking(editor, "b = f(a)\nc = 3\n")
    assert editor.verdicts() == [("mined", "b = f(a)"), ("mined", "c = 3")]


def test_a_line_is_told_at_enter_or_after_a_rest(editor):
    editor.type("b = 2")
    assert not editor.records
    assert editor.tracker.wake_at(editor.now) <= editor.now + IGNORED_AFTER
    editor.wait(IGNORED_AFTER)
    assert [record.kept for record in editor.records.values()] == ["b = 2"]
    editor.type("0\n")
    assert [record.kept for record in editor.records.values()] == ["b = 20"]
    editor.wait(FOLLOW_FOR)
    assert editor.tracker.is_empty


@pytest.mark.parametrize("keys", ["", "  ", "\nb = 2"])
def test_writing_nothing_on_the_line_gives_no_record(editor, keys):
    editor.type(keys)
    assert editor.verdicts() == []


@pytest.mark.parametrize("keys", ["", "b = "])
def test_a_line_that_a_paste_fills_gives_no_record(editor, keys):
    editor.type(keys)
    editor.insert(PASTE)
    assert editor.verdicts() == []


def test_a_reload_gives_no_record(editor):
    editor.set_text("a = 2\nb = 2\nc = 3\n")
    assert editor.verdicts() == []


def test_a_finished_line_outlasts_a_paste_and_a_reload(editor):
    editor.type("b = 2\n")
    editor.insert(PASTE)
    editor.set_text("import os\n\nprint(os)\n")
    assert editor.verdicts() == [("mined", "b = 2")]


def test_deleted_text_is_taken_off_the_record(editor):
    editor.type("b = 2\n")
    editor.backspace(6)
    assert editor.verdicts() == [("unseen", None)]


def test_the_place_moves_back_when_the_user_does():
    editor = Editor("if a:\n    b = 1\n    ¦")
    editor.silence()
    editor.backspace(4)
    editor.silence()
    editor.type("c = 2")
    assert editor.verdicts() == [("mined", "c = 2")]


def test_a_suggestion_asked_for_by_hand_takes_the_silence_s_place(editor):
    editor.offer("b = 2")
    editor.tab()
    assert editor.verdicts() == [("accepted", "b = 2")]


def test_a_later_suggestion_on_the_line_has_its_own_record(editor):
    editor.type("b = ")
    editor.offer("f(a)")
    editor.tab()
    assert editor.verdicts() == [("mined", "b = f(a)"), ("accepted", "f(a)")]
