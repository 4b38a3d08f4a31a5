import pytest

from burnish_lsp.outcomes.tracker import FOLLOW_FOR, IGNORED_AFTER, MAX_WATCHES
from tests.outcomes.editor import Editor

FILE = "import os\n\n\ndef load(name):\n    data = ¦\n    return data\n\n\nprint(load('x'))\n"
CALL = "read(name, 'r')"
BODY = "def check(x):\n    if x:¦\n    return x\n"
BLOCK = "\n        log(x)\n        return None"


@pytest.fixture
def editor():
    editor = Editor(FILE)
    editor.offer(CALL)
    return editor


@pytest.fixture
def accepted(editor):
    editor.tab()
    return editor


def test_tab_is_known_at_once(accepted):
    record = accepted.records["0"]
    assert (record.outcome, record.kept, record.taken) == ("accepted", CALL, len(CALL))


def test_the_command_may_come_before_the_change(editor):
    editor.tracker.accepted("0")
    editor.insert(CALL)
    assert editor.verdicts() == [("accepted", CALL)]
    assert editor.records["0"].taken == len(CALL)


def test_one_word_with_no_command_is_partial(editor):
    editor.insert("read")
    assert editor.records["0"].outcome == "partial"
    editor.type("_all()")
    assert editor.verdicts() == [("partial", "read_all()")]
    assert editor.records["0"].taken == 4


def test_a_word_and_then_tab_is_accepted(editor):
    editor.insert("read")
    editor.tab()
    assert editor.verdicts() == [("accepted", CALL)]


def test_keys_sent_together_are_not_an_accepted_word(editor):
    editor.insert("rea")
    editor.type("d(name, 'r')")
    assert editor.verdicts() == [("typed", CALL)]


def test_tab_on_the_last_character(editor):
    editor.insert("r")
    for key in CALL[1:-1]:
        editor.insert(key)
    editor.tab()
    assert editor.verdicts() == [("accepted", CALL)]
    assert editor.records["0"].taken == 1


def test_typing_a_block_with_auto_indent():
    editor = Editor(BODY)
    editor.offer(BLOCK)
    editor.type("\nlog(x)\nreturn None")
    assert editor.verdicts() == [("typed", BLOCK)]


def test_a_slip_of_the_finger_is_no_rejection(editor):
    editor.type("rw")
    editor.backspace()
    editor.type(CALL[1:])
    assert editor.verdicts() == [("typed", CALL)]


def test_rejection_keeps_what_was_written_instead(editor):
    editor.type('fetch("a")\nother = 1')
    assert editor.verdicts() == [("rejected", 'fetch("a")')]


def test_kept_stops_at_a_bracket_that_the_suffix_closes():
    editor = Editor("print(¦)\n")
    editor.offer("len(xs)")
    editor.type("sum(xs)")
    editor.cursor += 1
    editor.type("  # total")
    assert editor.verdicts() == [("rejected", "sum(xs)")]


def test_too_brief_to_read_is_unseen():
    editor = Editor(FILE)
    editor.offer(CALL, read_for=0.2)
    editor.type("fetch()")
    assert editor.verdicts() == [("unseen", None)]


def test_escape_shows_as_a_rejection_in_time_and_tab_still_counts(editor):
    assert editor.records == {}
    editor.wait(IGNORED_AFTER)
    assert (editor.records["0"].outcome, editor.records["0"].kept) == ("rejected", "")
    editor.wait(2 * FOLLOW_FOR)
    editor.tab()
    assert editor.verdicts() == [("accepted", CALL)]


def test_undo_then_other_text(accepted):
    accepted.undo()
    assert accepted.records["0"].outcome == "undone"
    accepted.type("None")
    assert accepted.verdicts() == [("undone", "None")]


def test_redo_after_a_new_offer_is_one_acceptance(accepted):
    accepted.undo()
    accepted.offer(CALL)
    accepted.insert(CALL)
    assert accepted.verdicts() == [("accepted", CALL)]


def test_backspacing_it_all_is_undone(accepted):
    accepted.backspace(len(CALL))
    assert accepted.verdicts() == [("undone", "")]


def test_deleting_its_line_is_undone(accepted):
    accepted.replace(f"    data = {CALL}\n", "")
    assert accepted.verdicts() == [("undone", "")]


def test_an_edited_suggestion_stays_accepted(accepted):
    accepted.replace("'r'", "mode")
    assert accepted.verdicts() == [("accepted", "read(name, mode)")]


def test_follows_a_rename_to_the_left_and_a_line_put_above(accepted):
    accepted.replace("data =", "content =")
    accepted.replace("    content", "    check(name)\n    content")
    accepted.replace("'r'", "mode")
    assert accepted.verdicts() == [("accepted", "read(name, mode)")]


def test_follows_a_moved_line(accepted):
    line = f"    data = {CALL}\n"
    accepted.replace(line + "    return data\n", "    return data\n" + line)
    accepted.replace("'r'", "mode")
    assert accepted.verdicts() == [("accepted", "read(name, mode)")]


def test_follows_a_formatter(accepted):
    accepted.set_text(accepted.text.replace("'", '"').replace("import os\n\n\n", ""))
    assert accepted.records["0"].kept == 'read(name, "r")'
    accepted.replace('"r"', '"rb"')
    assert accepted.verdicts() == [("accepted", 'read(name, "rb")')]


def test_a_wrapped_line_keeps_the_text_as_one_line(accepted):
    accepted.replace(CALL, 'read(\n        name,\n        "r",\n    )')
    assert accepted.verdicts() == [("accepted", CALL)]


def test_an_indented_block_keeps_its_first_indentation():
    editor = Editor(BODY)
    editor.offer(BLOCK)
    editor.tab()
    editor.set_text("class A:\n" + "".join("    " + line for line in editor.text.splitlines(True)))
    editor.replace("log(x)", "log(y)")
    assert editor.verdicts() == [("accepted", BLOCK.replace("x", "y"))]


def test_text_typed_after_backing_over_the_cursor_is_not_kept_for_it():
    editor = Editor("x = ret¦\n")
    editor.offer("ry()")
    editor.backspace()
    editor.type("sult")
    assert editor.verdicts() == [("rejected", "")]


BULK = {
    "paste": lambda e: e.insert("{\n        'a': 1,\n    }"),
    "long paste": lambda e: e.insert("other(" + "argument, " * 9 + ")"),
    "branch switch": lambda e: e.set_text("import sys\n\n\ndef load(name):\n    data = 5\n"),
    "reload": lambda e: e.set_text("# one\n" + e.text + "# two\n"),
    "emptied": lambda e: e.set_text(""),
}


@pytest.mark.parametrize("kind", BULK)
def test_bulk_changes_are_no_verdict(editor, kind):
    BULK[kind](editor)
    editor.wait(5)
    assert editor.verdicts() == [("unseen", None)]


@pytest.mark.parametrize("kind", ["branch switch", "reload", "emptied"])
def test_bulk_changes_leave_a_verdict_as_it_was(accepted, kind):
    BULK[kind](accepted)
    assert accepted.verdicts() == [("accepted", CALL)]


def test_reverting_the_file_is_no_undo(accepted):
    accepted.type("\nmore = 1")
    accepted.set_text(FILE.replace("¦", ""))
    assert accepted.verdicts() == [("accepted", CALL)]


def test_a_later_block_that_is_accepted_counts_as_written():
    editor = Editor("def check(x):\n    ¦\n")
    editor.offer("pass")
    editor.type("if x:")
    editor.offer(BLOCK)
    editor.tab()
    assert editor.verdicts() == [("rejected", "if x:" + BLOCK), ("accepted", BLOCK)]


@pytest.mark.parametrize("other", ["open(name)", "read", CALL + ".strip()"])
def test_an_alternative_takes_the_record(other):
    editor = Editor(FILE)
    editor.offer(CALL, other)
    editor.tab(choice=1)
    assert editor.verdicts() == [("accepted", other)]
    assert editor.records["0"].suggestion == other


def test_a_replaced_suggestion_that_was_still_on_screen_can_be_accepted():
    editor = Editor(FILE)
    editor.offer(CALL, read_for=0.1)
    first = editor.offered
    editor.offer("open(name)", read_for=0.1)
    editor.offered = first
    editor.tab()
    assert editor.verdicts() == [("accepted", CALL), ("unseen", None)]


def test_an_edit_that_was_never_reported_is_caught_up_with(accepted):
    accepted.text = "import re\n" + accepted.text  # as in another cell of a notebook
    accepted.replace("'r'", "mode")
    assert accepted.verdicts() == [("accepted", "read(name, mode)")]


def test_following_ends_and_leaves_nothing_to_wake_for(accepted):
    accepted.wait(FOLLOW_FOR)
    assert accepted.tracker.is_empty
    assert accepted.tracker.wake_at(accepted.now) is None
    accepted.replace("'r'", "mode")
    assert accepted.verdicts() == [("accepted", CALL)]


def test_many_suggestions_lose_no_record():
    editor = Editor("¦")
    lines = [f"value_{number} = {number}" for number in range(2 * MAX_WATCHES)]
    for line in lines:
        editor.offer(line)
        editor.tab()
        editor.type("\n")
    assert editor.verdicts() == [("accepted", line) for line in lines]
