"""Ghost text over stdio, from the real model."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish.registry.server_file import running_server
from tests.lsp.client import Editor, ResponseError, edit, position, span
from tests.serving import BURNISH, serving, until
from tests.suggest.test_pieces import commit

pytestmark = pytest.mark.model

ON = {"suggestions": {"enabled": True, "confidence": 0.2}}
ADD = "def add(a, b):\n    return \n"
AUTOMATIC, BY_HAND = 2, 1


@pytest.fixture(scope="module")
def shared(tmp_path_factory, converted_models, smollm):
    home = tmp_path_factory.mktemp("home")
    (home / "models").symlink_to(converted_models)
    with serving(home, smollm, "--context", 512) as server:
        yield home / "server.json", server


@pytest.fixture
def editor(shared, home, tmp_path):
    """An editor with a home of its own, which finds the running server."""
    (home / "server.json").write_bytes(shared[0].read_bytes())
    with Editor(root=tmp_path, settings=ON) as opened:
        opened.open("untitled:first", "")
        wait_for(opened, "ready")
        yield opened


def wait_for(editor, state):
    def latest():
        statuses = editor.received("burnish/status")
        return statuses and statuses[-1]["state"] == state and statuses[-1]

    return editor.until(latest, 120)


def request(editor, uri, line, character, kind=AUTOMATIC, **context):
    params = {"textDocument": {"uri": uri}, "position": position(line, character)}
    params["context"] = {"triggerKind": kind, **context}
    return editor.ask("textDocument/inlineCompletion", params)


def items(editor, *place, **context):
    return editor.answer(request(editor, *place, **context))["items"]


def texts(editor, *place, **context):
    return [item["insertText"] for item in items(editor, *place, **context)]


def why(editor):
    return editor.request("burnish/whyNoSuggestion", {})["reason"]


def messages(editor):
    return [params["message"] for params in editor.received("window/showMessage")]


def records(editor):
    editor.quit()
    exported = subprocess.check_output([*BURNISH, "feedback", "export"], text=True)
    return [json.loads(line) for line in exported.splitlines()]


def test_an_accepted_suggestion_is_recorded_with_what_was_kept(editor, tmp_path):
    uri = editor.open((tmp_path / "a.py").as_uri(), ADD)
    [item] = items(editor, uri, 1, 11)
    editor.change(uri, edit(item["insertText"], 1, 11))
    editor.execute(item["command"])
    editor.change(uri, edit("-", 1, 13, 1, 14))
    [record] = records(editor)
    assert (record["suggestion"], record["outcome"], record["kept"]) == (
        "a + b",
        "accepted",
        "a - b",
    )
    assert (record["prefix"] + record["suffix"], record["path"]) == (ADD, str(tmp_path / "a.py"))
    assert record["model"] == "smollm2-135m"
    assert any("feedback.db" in message for message in messages(editor))


def test_the_setting_and_the_users_outcomes_move_the_threshold(editor, home):
    uri = editor.open("untitled:a", "def is_even(n):\n")
    assert texts(editor, uri, 0, 15) == ["\n    return n % 2 == 0"]
    editor.change(uri, edit(" ...", 0, 15))
    until(lambda: (home / "calibration.json").exists())
    [(probability, was_right)] = json.loads((home / "calibration.json").read_text())["smollm2-135m"]
    assert (0.2 < probability < 0.7, was_right) == (True, False)
    editor.configure({"suggestions": {"confidence": None}})
    uri = editor.open("untitled:b", "def is_even(n):\n")
    assert (texts(editor, uri, 0, 15), "unsure" in why(editor)) == ([], True)


def test_a_line_written_where_the_model_was_silent_is_recorded(editor, tmp_path):
    (tmp_path / "burnish.toml").write_text('exclude = ["secret.py"]')
    editor.configure({"suggestions": {"confidence": None}})
    for name in ("secret.py", "a.py"):
        uri = editor.open((tmp_path / name).as_uri(), "import os\n")
        editor.change(uri, edit("qz = ", 1, 0))
        assert items(editor, uri, 1, 5) == []
        editor.change(uri, edit("Chrono.instant()", 1, 5))
    [record] = records(editor)
    assert (record["outcome"], record["suggestion"]) == ("mined", "")
    assert (record["kept"], record["path"]) == ("Chrono.instant()", str(tmp_path / "a.py"))
    assert (record["model"], record["window"]["start"]) == ("smollm2-135m", 0)


def test_typing_through_needs_no_model_and_one_word_is_partial(editor, shared):
    uri = editor.open("untitled:a", "numbers = [1]\n# print the length of numbers\nprint()\n")
    [first] = items(editor, uri, 2, 6)
    assert first["insertText"] == "len(numbers)"
    shared[1].process.send_signal(signal.SIGSTOP)
    try:
        editor.change(uri, edit("len", 2, 6))
        [rest] = items(editor, uri, 2, 9)
        editor.change(uri, edit("()", 2, 9))
        assert texts(editor, uri, 2, 10) == ["numbers"]
    finally:
        shared[1].process.send_signal(signal.SIGCONT)
    assert (rest["insertText"], rest["command"]) == ("(numbers)", first["command"])
    assert [record["outcome"] for record in records(editor)] == ["partial"]


def test_line_ends_tabs_and_emoji_follow_the_file(editor):
    lf, crlf = (
        editor.open(f"untitled:{n}/a.py", f"def is_even(n):{end}")
        for n, end in enumerate(["\n", "\r\n"])
    )
    [with_lf], [with_crlf] = texts(editor, lf, 0, 15), texts(editor, crlf, 0, 15)
    assert with_crlf == with_lf.replace("\n", "\r\n") != with_lf
    tabs = editor.open("untitled:t", "def one():\n\treturn 1\n\ndef is_even(n):\n")
    assert texts(editor, tabs, 3, 15, BY_HAND)[0].startswith("\n\t")
    emoji = editor.open("untitled:e", 's = "😀"; print()\n')
    items(editor, emoji, 0, 16, BY_HAND)
    assert records(editor)[-1]["prefix"] == 's = "😀"; print('


def test_a_burst_of_keys_is_answered_at_its_end(editor):
    uri, typed, asked = (
        editor.open("untitled:a", "def add(a, b):\n    \n"),
        "result_value = a + ",
        [],
    )
    for column, key in enumerate(typed + "b", 4):
        editor.change(uri, edit(key, 1, column))
        asked.append(request(editor, uri, 1, column + 1))
        time.sleep(0.05)
        editor.cancel(asked[-1])
    answered = 0
    for each in asked:
        try:
            answered += bool(editor.answer(each)["items"])
        except ResponseError:
            continue
    assert answered <= 2
    assert "Traceback" not in editor.log


def test_of_two_overlapping_requests_both_end(editor):
    uri = editor.open("untitled:a", ADD)
    both = [request(editor, uri, 1, 11) for _ in range(2)]
    assert [editor.answer(each)["items"] for each in both][1][0]["insertText"] == "a + b"


def test_ghost_text_extends_the_entry_chosen_in_the_editors_list(editor):
    uri = editor.open("untitled:a", "def add(a, b):\n    re\n")
    chosen = {"range": span(1, 4, 1, 6), "text": "return"}
    [item] = items(editor, uri, 1, 6, selectedCompletionInfo=chosen)
    assert (item["insertText"], item["range"]) == ("return a + b", chosen["range"])


def test_a_hint_says_what_a_suggestion_would_add(editor):
    uri = editor.open("untitled:a", "import marshal\n\n\ndef load(data):\n    return marshal.lo\n")
    offered = texts(editor, uri, 4, 21, BY_HAND)
    notice = editor.received("burnish/hint")[-1]
    assert (notice["uri"], notice["position"]) == (uri, position(4, 21))
    hints = notice["hints"]
    assert [hint["insertText"] for hint in hints] == offered
    assert any(hint["hint"].startswith("adds: ") for hint in hints)


def test_new_code_in_other_files_is_context_but_ignored_files_are_not(editor, tmp_path):
    (tmp_path / ".gitignore").write_text("private.py\n")
    commit(tmp_path)
    (tmp_path / "shapes.py").write_text(area := "def area(width, height):\n    return 1")
    (tmp_path / "private.py").write_text("def hidden(key):\n    return key\n")
    assert texts(editor, editor.open((tmp_path / "private.py").as_uri(), ADD), 1, 11) == ["a + b"]
    source = "from private import hidden\nfrom shapes import area\n\nhidden(1)\nx = area(\n"
    assert items(editor, editor.open((tmp_path / "a.py").as_uri(), source), 4, 9, BY_HAND)
    [record] = records(editor)
    assert record["pieces"] == [{"path": "shapes.py", "text": area}]


def test_the_project_steers_a_member_and_an_import_comes_with_its_name(shared, home, tmp_path):
    (home / "server.json").write_bytes(shared[0].read_bytes())
    (tmp_path / "shapes.py").write_text("class Shape:\n    areal_size = 0\n")
    source = "import shapes\n\n\ndef area_of(shape: shapes.Shape):\n    return shape.a\n"
    with Editor(tmp_path, ON, {"workspace": {"applyEdit": True}}) as editor:
        editor.answers["workspace/applyEdit"] = {"applied": True}
        editor.settled(uri := editor.open((tmp_path / "a.py").as_uri(), source))
        wait_for(editor, "ready")
        assert texts(editor, uri, 4, 18, BY_HAND)[0].startswith("real_size")
        uri = editor.open("untitled:b", '"""Docs."""\ndef to_json(data):\n    return js\n')
        [item] = items(editor, uri, 2, 13)
        assert editor.received("burnish/hint")[-1]["hints"][0]["hint"] == "adds: import json"
        editor.change(uri, edit(item["insertText"], 2, 13))
        editor.execute(item["command"])
        [applied] = editor.until(lambda: editor.received("workspace/applyEdit"))
    assert applied["edit"]["changes"] == {uri: [{"range": span(1, 0), "newText": "import json\n"}]}


def test_a_guess_by_hand_is_not_offered_again_unasked(editor):
    uri = editor.open("untitled:a", "value = ")
    assert texts(editor, uri, 0, 8, BY_HAND)
    assert (texts(editor, uri, 0, 8), "unsure" in why(editor)) == ([], True)


def test_lines_that_were_just_deleted_become_context(editor, tmp_path):
    kept = "def area(width, height):\n"
    gone = "    zork = width\n    zork *= height\n    return zork\n"
    commit(tmp_path, a=kept + gone)
    uri = editor.open((tmp_path / "a.py").as_uri(), kept + gone)
    assert items(editor, uri, 1, 4, BY_HAND)
    editor.change(uri, edit("    zo", 1, 0, 3, 15))

    def is_offered():
        time.sleep(1)  # New pieces are read in a pause.
        return texts(editor, uri, 1, 6, BY_HAND)[0].startswith("rk = width")

    assert any(is_offered() for _ in range(30))


def test_an_impossible_server_address_is_named():
    with Editor(settings=ON | {"server": {"url": "http://127.0.0.1:99999"}}) as editor:
        editor.open("untitled:a", ADD)
        assert "port must be" in wait_for(editor, "failed")["detail"]


def test_each_silence_has_its_reason(editor, tmp_path):
    uri = editor.open((tmp_path / "generated" / "a.py").as_uri(), ADD)
    assert (texts(editor, uri, 0, 5), "after the cursor" in why(editor)) == ([], True)
    editor.request("burnish/snooze", {"minutes": 5})
    assert (texts(editor, uri, 1, 11), "snoozed" in why(editor)) == ([], True)
    editor.request("burnish/snooze", {"minutes": 0})
    assert texts(editor, uri, 1, 11) == ["a + b"]
    editor.configure({"suggestions": {"exclude": ["generated/**"]}})
    assert (texts(editor, uri, 1, 11), "exclude" in why(editor)) == ([], True)


def test_the_reason_and_the_status_are_those_of_the_file_asked_about(editor, tmp_path):
    (tmp_path / ".gitignore").write_text("c.py")
    editor.configure({"suggestions": {"exclude": ["/b.py", "/other.py"]}})
    a, b, c = (editor.open((tmp_path / f"{name}.py").as_uri(), ADD) for name in "abc")
    texts(editor, a, 0, 5)
    reasons = [editor.request("burnish/whyNoSuggestion", {"uri": it})["reason"] for it in (a, b, c)]
    assert all(map(str.__contains__, reasons, ["after the cursor", "exclude", "in this file yet"]))
    assert [editor.request("burnish/fileStatus", {"uri": it}) for it in (a, b, c)] == [
        {"excludedBy": [], "recordable": True},
        {"excludedBy": ["/b.py"], "recordable": False},
        {"excludedBy": [], "recordable": False},
    ]


def test_a_server_that_hangs_is_reported_and_replaced(tiny_qwen):
    with Editor(settings=ON | {"model": str(tiny_qwen)}) as editor:
        uri = editor.open("untitled:a", ADD)
        wait_for(editor, "ready")
        first = psutil.Process(running_server().pid)
        first.suspend()
        try:
            assert items(editor, uri, 1, 11) == []
            assert "gave no answer" in wait_for(editor, "failed")["detail"]
            wait_for(editor, "ready")
            assert running_server().pid != first.pid
        finally:
            with suppress(psutil.NoSuchProcess):
                first.kill()


def test_switched_off_nothing_is_started_or_recorded(home):
    with Editor() as editor:
        uri = editor.open("untitled:a", ADD)
        editor.settled(uri)
        assert (texts(editor, uri, 1, 11, BY_HAND), "are off" in why(editor)) == ([], True)
    assert not {"server.log", "server.json", "feedback.db"} & {path.name for path in home.iterdir()}


def test_a_named_server_is_used_and_the_user_is_told(shared, home):
    server = {"url": shared[1].url, "token": "wrong"}
    with Editor(settings=ON | {"server": server}) as editor:
        uri = editor.open("untitled:a", ADD)
        assert "burnish.server.token" in wait_for(editor, "failed")["detail"]
        editor.configure({"server": {"token": shared[1].token}})
        assert wait_for(editor, "ready")["remote"]
        assert texts(editor, uri, 1, 11) == ["a + b"]
        assert sum("leaves this machine" in message for message in messages(editor)) == 1
    assert not (home / "server.log").exists()


def test_two_windows_share_one_server_that_comes_back_after_a_kill(tiny_qwen):
    settings = ON | {"model": str(tiny_qwen)}
    with Editor(settings=settings) as one, Editor(settings=settings) as two:
        for editor in (one, two):
            editor.open("untitled:a", "eval(input())\n")
        assert [wait_for(editor, "ready")["model"] for editor in (one, two)] == [str(tiny_qwen)] * 2
        first = running_server().pid
        os.kill(first, signal.SIGKILL)
        wait_for(one, "failed")
        assert one.settled(one.open("untitled:b", "eval(input())\n"))["score"] < 100
        wait_for(one, "ready")
        second = psutil.Process(running_server().pid)
        assert second.pid != first
        assert len(messages(one)) == 1
    until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)


def test_the_server_leaves_the_projects_folder_and_relative_paths_hold(
    tiny_qwen_gguf, home, tmp_path, monkeypatch
):
    first, second = tmp_path / "first.gguf", tmp_path / "second.gguf"
    for model in (first, second):
        model.symlink_to(tiny_qwen_gguf)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURNISH_MODEL", first.name)
    monkeypatch.setenv("HF_HOME", "hub")
    with Editor(root=tmp_path, settings=ON) as editor:
        editor.open("untitled:a", "")
        assert wait_for(editor, "ready")["model"] == str(first)
        server = psutil.Process(running_server().pid)
        assert home.samefile(server.cwd())
        names = ("BURNISH_MODEL", "HF_HOME", "BURNISH_SHIPPED_ADAPTERS")
        assert [*map(server.environ().get, names)] == [str(first), str(tmp_path / "hub"), "0"]
        editor.configure({"model": second.name})
        editor.until(lambda: editor.received("burnish/status")[-1]["model"] == str(second))


def test_a_new_adapter_is_announced_and_recorded_in_its_project_alone(
    tiny_qwen, add_adapter, tmp_path
):
    files = [tmp_path / name / "a.py" for name in ("won", "other")]
    with Editor(root=files[0].parent, settings=ON | {"model": str(tiny_qwen)}) as editor:
        for file in files:
            file.parent.mkdir(exist_ok=True)
            file.write_text(ADD)
            editor.open(file.as_uri(), ADD)
        wait_for(editor, "ready")
        adapter = add_adapter(gate={"sentence": "It saved more."})
        Registry().activate(str(tiny_qwen), adapter.id, [str(files[0].parent)])
        editor.until(lambda: any(f"{adapter.id}. It saved more." in m for m in messages(editor)))
        for file, id_ in zip(files, (adapter.id, None), strict=True):
            items(editor, file.as_uri(), 1, 11)
            assert wait_for(editor, "ready")["adapter"] == id_
            editor.change(file.as_uri(), edit("a + b", 1, 11))
    with FeedbackStore() as store:
        recorded = {record.path: record.adapter for record in store.records()}
    assert recorded == {str(files[0]): adapter.id, str(files[1]): None}


def test_a_model_that_fails_is_told_once_and_scores_go_on(tiny_qwen):
    with Editor(settings=ON | {"model": "no-such-model"}) as editor:
        uri = editor.open("untitled:a", "eval(input())\n")
        assert "no-such-model" in wait_for(editor, "failed")["detail"]
        assert editor.settled(uri)["score"] < 100
        assert (texts(editor, uri, 1, 0), "no-such-model" in why(editor)) == ([], True)
        assert len(messages(editor)) == 1
        editor.configure({"model": str(tiny_qwen)})
        assert "no-such-model" not in why(editor)
        assert wait_for(editor, "ready")["model"] == str(tiny_qwen)
