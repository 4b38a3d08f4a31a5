"""`burnish/overview`, from real files and a real store."""

import json
import time

import psutil

from burnish.store.adapters import Registry
from burnish.store.feedback import FeedbackStore
from burnish.store.model_choice import choose_model
from burnish.store.record import Record
from tests.lsp.samples import CLEAN, UNUSED_IMPORT, WEAK
from tests.serving import until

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
    assert workspace["dimensions"]["security"] < workspace["dimensions"]["performance"]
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
    assert [(it["id"], it["active"]) for it in listed] == [("shipped-smollm2-135m", True)]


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
