"""`burnish/overview`, from real files and a real store."""

import json
import time
from contextlib import suppress

import psutil
import pytest

from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import choose_model
from tests.lsp.samples import CLEAN, UNUSED_IMPORT, WEAK
from tests.score.project import write
from tests.serving import until
from tests.store.samples import adapter, burnish

pytestmark = pytest.mark.slow

OVERVIEW = "burnish/overview"


def test_the_overview_has_the_worst_code_and_the_state_of_training(start, tmp_path, monkeypatch):
    app, broken, draft = (tmp_path / name for name in ("my app", "broken", "draft"))
    files = {
        app / "weak.py": CLEAN + WEAK,
        app / "json.py": UNUSED_IMPORT + "raise SystemExit(9)\n",
        app / "clean.py": CLEAN,
        app / "half.py": "def half(",
        app / "study.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": WEAK * 2}]}),
        broken / "burnish.toml": "ignore = 1",
        broken / "a.py": WEAK,
        draft / "adapter.gguf": "",
    }
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    registry = Registry()
    old, new = (registry.add(draft, base="b", kind="personal", gate={"n": n}) for n in (1, 2))
    registry.activate("b", old.id)
    with FeedbackStore() as store:
        store.add([Record("r", time.time(), "a.py", "x = ", "", "1 + 2", "accepted", "1 + 2")])
        store.pause()
    monkeypatch.chdir(app)
    editor = start([app, broken])

    overview = editor.request(OVERVIEW, {})
    workspace = overview["workspace"]
    assert (workspace["judged"], workspace["unjudged"]) == (4, 1)
    assert [file["path"] for file in workspace["files"]] == [
        f"my app/{name}" for name in ("study.ipynb", "weak.py", "json.py")
    ]
    assert {
        "uri": (app / "weak.py").as_uri(),
        "path": "my app/weak.py",
        "name": "load",
        "line": 2,
        "cell": None,
        "score": 67,
    } in workspace["functions"]
    assert (workspace["score"], workspace["dimensions"]) == (None, None)
    assert [(day["shown"], day["charactersSaved"]) for day in overview["daily"]] == [(1, 4)]
    assert [(a["id"], a["active"], a["gate"]) for a in overview["adapters"]] == [
        (new.id, False, {"n": 2}),
        (old.id, True, {"n": 1}),
    ]
    assert (overview["paused"], overview["schedule"]["enabled"]) == (True, False)
    (problem,) = overview["problems"]
    assert "burnish.toml" in problem


def test_the_shipped_adapter_is_that_of_the_editors_model(start, tmp_path, monkeypatch):
    monkeypatch.delenv("BURNISH_SHIPPED_ADAPTERS")
    choose_model("qwen2.5-coder-7b")
    editor = start(tmp_path, settings={"model": "smollm2-135m"})
    listed = editor.request(OVERVIEW, {})["adapters"]
    assert [(it["id"], it["active"]) for it in listed] == [("shipped-smollm2-135m", False)]


def test_a_stalled_overview_holds_up_neither_diagnostics_nor_the_exit(start, tmp_path, uri):
    editor = start(tmp_path)
    server = psutil.Process(editor.process.pid)
    for _ in range(3):
        editor.ask(OVERVIEW, {})
    (child,) = until(lambda: [c for c in server.children() if "overview" in " ".join(c.cmdline())])
    child.suspend()
    try:
        editor.open(uri, WEAK)
        assert editor.settled(uri)["findings"] == 1
        assert editor.quit() == 0
        assert not child.is_running()
    finally:
        if child.is_running():
            child.kill()


def test_a_file_that_breaks_is_named_and_improves_no_figure(start, tmp_path):
    write(tmp_path, {"weak.py": WEAK * 3, "clean.py": CLEAN})
    editor = start(tmp_path)
    before = editor.request(OVERVIEW, {"part": "workspace"})["workspace"]
    for broken in (WEAK * 3 + "def (", b"\xff" + WEAK.encode() * 3, WEAK * 3 + "#" * 2**21):
        write(tmp_path, {"weak.py": broken})
        after = editor.request(OVERVIEW, {"part": "workspace"})["workspace"]
        assert after["score"] < before["score"]
        assert all(after["dimensions"][it] <= was for it, was in before["dimensions"].items())
        [named] = after["notJudged"]
        assert (named["path"], bool(named["error"])) == ("weak.py", True)


def test_the_editor_and_the_overview_agree_on_what_is_excluded(start, tmp_path):
    files = {"burnish.toml": 'exclude = ["vendor/"]', "vendor/burnish.toml": "", "vendor/.git": ""}
    write(tmp_path, files | {"vendor/a.py": WEAK})
    for root, judged in ((tmp_path, 0), (tmp_path / "vendor", 1)):
        editor = start(root)
        score = editor.settled(editor.open((tmp_path / "vendor/a.py").as_uri(), WEAK))["score"]
        workspace = editor.request(OVERVIEW, {"part": "workspace"})["workspace"]
        assert (workspace["judged"], workspace["score"]) == (judged, score)


def test_a_rollback_names_its_target_and_is_made_once(start, tmp_path):
    choose_model("smollm2-135m")
    first, second = adapter(tmp_path), adapter(tmp_path)
    for each in (first, second):
        Registry().activate(each.base, each.id)
    serving = start(tmp_path).request(OVERVIEW, {"part": "learning"})["serving"]
    assert (serving["adapter"], serving["rollback"]) == (
        second.id,
        {"adapter": first.id, "from": second.id, "projects": None},
    )
    for status in (0, 2):
        burnish("adapters", "rollback", "--from", second.id, status=status)
    assert Registry().chosen(first.base) == first.id


def test_the_active_adapter_is_that_of_the_open_project(start, tmp_path):
    choose_model("smollm2-135m")
    general, ours, theirs = (adapter(tmp_path) for _ in range(3))
    here = str(tmp_path)
    for each, projects in ((general, None), (ours, [here]), (theirs, ["/elsewhere"])):
        Registry().activate(each.base, each.id, projects)
    learning = start(tmp_path).request(OVERVIEW, {"part": "learning"})
    assert [(it["active"], it["projects"]) for it in learning["adapters"]] == [
        (False, ["/elsewhere"]),
        (True, [here]),
        (False, None),
    ]
    assert learning["serving"] == {
        "model": ours.base,
        "adapter": ours.id,
        "projects": [here],
        "rollback": {"adapter": general.id, "from": theirs.id, "projects": ["/elsewhere"]},
    }


def test_a_verdict_does_not_say_whether_its_adapter_is_active(tmp_path):
    gate = {"sentence": "The new adapter is not active.", "fault": "it is slow", "evidence": "1, 2"}
    burnish("adapters", "use", adapter(tmp_path, gate=gate).id)
    listed = burnish("adapters", "list").stdout
    assert ("refused it, as it is slow: 1, 2." in listed, "not active" in listed) == (True, False)


@pytest.mark.parametrize(
    "change",
    [
        lambda _: burnish("feedback", "pause"),
        lambda _: burnish("feedback", "forget", "--all", "--yes"),
        lambda _: choose_model("smollm2-135m"),
        adapter,
    ],
)
def test_a_change_from_outside_is_announced(start, tmp_path, change):
    editor = start(tmp_path)
    editor.request(OVERVIEW, {"part": "learning"})
    change(tmp_path)
    assert editor.until(lambda: editor.received("burnish/changed"), 8) == [{"part": "learning"}]


def test_only_changes_on_disk_that_can_move_a_score_are_announced(start, tmp_path):
    write(tmp_path, {".venv/pyvenv.cfg": ""})
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    editor = start(tmp_path, capabilities=watching)
    editor.until(lambda: editor.received("client/registerCapability"))

    def announces(name, kind):
        before = len(editor.received("burnish/changed"))
        change = {"uri": (tmp_path / name).as_uri(), "type": kind}
        editor.notify("workspace/didChangeWatchedFiles", {"changes": [change]})
        with suppress(TimeoutError):
            return editor.until(lambda: len(editor.received("burnish/changed")) > before, 2)

    assert announces("a.py", 2) and announces("pkg.old", 3) and announces("burnish.toml", 1)
    assert announces(".git/info/exclude", 2)
    assert not (announces(".venv/a.py", 1) or announces("notes.txt", 2))
