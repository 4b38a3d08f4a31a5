"""What becomes of a fix is recorded as privately as a suggestion is, and is learned from."""

import json
import time

import pytest

from burnish.feedback.refusals import DAYS, unwanted_kinds
from burnish.feedback.store import FeedbackStore
from burnish_trainer.data.hunks import Hunk
from burnish_trainer.data.records import feedback_tasks
from burnish_trainer.rewards.functions import line_qualities
from tests.lsp.client import edit, span
from tests.store.samples import add, burnish, everything_on_disk, record, stored

SECRET = "ghp_" + "a8Zk3Qw9Lm2Xv7Bn4Ty6Rc1Hd5Jf0Gs8PeUo"
SLOW = f'import requests\n\nTOKEN = "{SECRET}"\n\n\ndef get(url):\n    return requests.get(url)\n'
UNUSED = "import os\n\nLIMIT = 3\n"
RECORDING = {"suggestions": {"enabled": True, "exclude": ["private.py"]}}


@pytest.fixture
def editor(start, tmp_path):
    """Recording needs suggestions to be on, but no model."""
    return start(tmp_path, RECORDING | {"model": str(tmp_path / "absent.gguf")})


def opened(editor, file, text):
    file.write_text(text)
    return editor.open(file.as_uri(), text)


def fix_at(editor, uri, line, column):
    context = {"diagnostics": []}
    actions = editor.about("codeAction", uri, range=span(line, column), context=context)
    return next(it for it in actions if "edit" in it.get("data", {}))


def apply(editor, uri, action):
    edits = reversed(action["edit"]["changes"][uri])
    editor.change(uri, *({"range": it["range"], "text": it["newText"]} for it in edits))


def test_each_outcome_is_recorded_masked_and_a_kept_one_is_a_task(editor, tmp_path, home):
    for name in ("listed", "kept", "changed", "undone", "refused", "private"):
        uri = opened(editor, tmp_path / f"{name}.py", SLOW)
        action = fix_at(editor, uri, 6, 14)
        if name == "refused":
            editor.notify("burnish/refusedEdit", {"offer": action["data"]["offer"]})
        elif name != "listed":
            apply(editor, uri, action)
        if name == "undone":
            editor.change(uri, SLOW)
        editor.change(uri, edit("# above\n", 0, 0))
        if name == "changed":
            editor.change(uri, edit("9", 7, len("    return requests.get(url, timeout=")))
    editor.quit()
    records = {it.path.rpartition("/")[2][:-3]: it for it in stored()}
    outcomes = {"kept": "accepted", "changed": "changed", "undone": "undone", "refused": "rejected"}
    assert {name: it.outcome for name, it in records.items()} == outcomes
    assert {it.edit for it in records.values()} == {action["data"]["edit"]}
    assert SECRET.encode() not in everything_on_disk(home)

    kept, changed = tasks = list(feedback_tasks())
    assert kept.context.prefix.endswith("requests.get(url")
    assert kept.kept.startswith(", timeout=")
    assert changed.kept == kept.kept.replace("=", "=9")
    for task in tasks:
        assert set(line_qualities(Hunk((task,)), len(task.context.prefix)).values()) == {1}

    exported = burnish("feedback", "export").stdout
    assert json.loads(exported.splitlines()[0])["edit"] == action["data"]["edit"]
    burnish("feedback", "forget", tmp_path, "--yes")
    assert stored() == []
    burnish("feedback", "import", "-", feed=exported)
    assert stored() == list(records.values())


def test_a_kind_that_keeps_being_undone_is_not_preferred_until_one_is_kept(editor, tmp_path):
    uri = opened(editor, tmp_path / "a.py", UNUSED)
    for _ in range(3):
        action = fix_at(editor, uri, 0, 8)
        assert action["isPreferred"]
        apply(editor, uri, action)
        editor.change(uri, UNUSED)
    deadline = time.monotonic() + 20
    while (action := fix_at(editor, uri, 0, 8))["isPreferred"]:
        assert time.monotonic() < deadline
    apply(editor, uri, action)
    editor.quit()
    assert unwanted_kinds() == set()


def test_a_next_edit_that_keeps_being_dismissed_is_only_a_code_action(editor, tmp_path):
    earlier = {"edit": "next.rename", "outcome": "rejected", "kept": "", "time": time.time() - 9}
    add(*(record(str(number), **earlier) for number in range(4)))
    uri = opened(editor, tmp_path / "a.py", "a = b = 1\nprint(a, b)\n")
    editor.change(uri, edit("x", 0, 5))
    assert editor.request("burnish/nextEdit", {})
    editor.notify("burnish/dismissNextEdit", {})
    editor.change(uri, edit("x", 0, 1))
    deadline = time.monotonic() + 20
    while editor.request("burnish/nextEdit", {}):
        assert time.monotonic() < deadline
    actions = editor.about("codeAction", uri, range=span(0, 0), context={"diagnostics": []})
    assert "a → ax" in actions[0]["title"]


def test_nothing_is_recorded_while_paused_or_with_suggestions_off(editor, tmp_path):
    with FeedbackStore() as store:
        store.pause()
        uri = opened(editor, tmp_path / "a.py", UNUSED)
        apply(editor, uri, fix_at(editor, uri, 0, 8))
        editor.configure({"suggestions": {"enabled": False}})
        editor.request("burnish/ping", {})
        store.resume()
    uri = opened(editor, tmp_path / "b.py", UNUSED)
    apply(editor, uri, fix_at(editor, uri, 0, 8))
    editor.quit()
    assert stored() == []


def test_old_refusals_count_no_more():
    refusal = {"outcome": "undone", "kept": ""}
    for kind, age in (("fix.old", DAYS + 1), ("fix.new", DAYS - 1)):
        then = time.time() - age * 86_400
        add(*(record(f"{kind}{n}", edit=kind, time=then, **refusal) for n in range(3)))
    assert unwanted_kinds() == {"fix.new"}


def test_of_several_lines_the_first_is_asked_for_and_the_rest_stand_below():
    kept = "with open(name) as file:\n        return file.read()"
    place = {"prefix": "def f(name):\n    ", "suggestion": kept, "kept": kept}
    add(record(edit="rewrite", **place), record("two", edit="next.rename"))
    (task,) = feedback_tasks()
    assert task.context.prefix + task.kept + task.context.suffix == f"{place['prefix']}{kept}\n"
    assert task.kept == "with open(name) as file:"
    with FeedbackStore() as store:
        assert store.count_since() == 1
