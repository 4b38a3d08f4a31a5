"""Diagnostics and `burnish/score`: pushed, pulled, and equal to the command line's."""

import asyncio
import json
import subprocess
import sys
from functools import partial

import pytest

from burnish_lsp.scores import tracker
from burnish_lsp.scores.view import View
from tests.lsp.client import PATIENCE, edit
from tests.lsp.samples import CLEAN, PULLS, WEAK, places, rule_of, titles

pytestmark = pytest.mark.slow

PUBLISH = "textDocument/publishDiagnostics"
# Only the type checker, one of the slower analyzers, sees what is wrong here.
MISTYPED = "def count() -> int:\n    return 'many'\n"
MIXED = f"""import os
import subprocess

{WEAK}

{MISTYPED}

def run(command, seen=[]):
    assert command
    seen.append(command)
    return subprocess.call(command, shell=True)  # nosec
"""


def test_a_diagnostic_names_its_rule_and_links_its_cwe(editor, uri):
    editor.open(uri, WEAK)
    score = editor.settled(uri)
    (item,) = editor.diagnostics[uri]
    assert (item["source"], item["code"], item["severity"]) == ("Burnish", rule_of(WEAK), 2)
    assert item["codeDescription"] == {"href": "https://cwe.mitre.org/data/definitions/95.html"}
    assert (score["score"], score["findings"], score["change"]) == (67, 1, None)
    assert score["dimensions"]["security"] == 67


def test_the_settled_result_equals_burnish_score(start, tmp_path):
    project = tmp_path / "tests" / "project"
    project.mkdir(parents=True)
    (project / "burnish.toml").write_text(f'[severities]\n{rule_of(WEAK)} = "low"\n')
    file = project / "app.py"
    file.write_text(MIXED)
    editor = start(project)
    uri = editor.open(file.as_uri(), CLEAN)
    editor.settled(uri)
    for line in reversed(MIXED.splitlines(keepends=True)):
        editor.change(uri, edit(line, 0, 0))
    end = MIXED.count("\n")
    editor.change(uri, edit("", end, 0, end + 2, 0))
    score = editor.settled(uri)

    command = [sys.executable, "-m", "burnish", "score", "--format", "json", file]
    (expected,) = json.loads(subprocess.run(command, capture_output=True).stdout)["files"]
    assert len(expected["findings"]) >= 4
    assert (score["score"], score["dimensions"]) == (expected["score"], expected["dimensions"])
    assert [
        (item["code"], item["message"], *item["range"]["start"].values())
        for item in editor.diagnostics[uri]
    ] == [(f["rule"], f["message"], f["line"] - 1, f["column"] - 1) for f in expected["findings"]]
    assert [(line + 1, int(title.split()[1])) for line, title in titles(editor, uri)[1:]] == [
        (function["line"], function["score"]) for function in expected["functions"]
    ]


def test_quick_findings_come_first_and_slow_ones_stay_during_edits(editor, uri):
    editor.open(uri, WEAK + MISTYPED)
    editor.settled(uri)
    editor.change(uri, edit("    print('counting')\n", 3, 0))
    editor.settled(uri)
    quick, slow = (rule_of(WEAK), 1), rule_of(MISTYPED)
    assert [places(p["diagnostics"]) for p in editor.received(PUBLISH) if p["uri"] == uri] == [
        [quick],
        [quick, (slow, 3)],
        [quick, (slow, 4)],
    ]


def test_a_client_that_pulls_is_pushed_nothing_and_is_told_to_pull_again(start, uri):
    editor = start(capabilities=PULLS)
    assert "diagnosticProvider" in editor.capabilities
    editor.open(uri, WEAK + MISTYPED)
    assert places(editor.about("diagnostic", uri)["items"]) == [(rule_of(WEAK), 1)]
    editor.until(lambda: editor.received("workspace/diagnostic/refresh"))
    assert len(editor.about("diagnostic", uri)["items"]) == 2

    editor.change(uri, edit("\n", 0, 0))
    assert places(editor.about("diagnostic", uri)["items"])[0] == (rule_of(WEAK), 2)
    editor.settled(uri)
    editor.quit()
    assert len(editor.received("workspace/diagnostic/refresh")) == 1
    assert editor.received(PUBLISH) == []


def test_a_client_that_cannot_refresh_pulls_the_settled_result(start, uri):
    editor = start(capabilities={"textDocument": {"diagnostic": {}}})
    editor.open(uri, MISTYPED)
    assert places(editor.about("diagnostic", uri)["items"]) == [(rule_of(MISTYPED), 1)]

    editor.change(uri, CLEAN)
    waiting = editor.ask("textDocument/diagnostic", {"textDocument": {"uri": uri}})
    editor.close(uri)
    assert editor.answer(waiting)["items"] == []


def test_pulling_is_not_offered_to_a_client_that_does_not_pull(editor):
    assert "diagnosticProvider" not in editor.capabilities


def test_a_hurried_module_settles_without_its_pause(monkeypatch):
    monkeypatch.setattr(tracker, "MIN_PAUSE", 3600)

    async def settle():
        lanes = (tracker.Lane("quick"), tracker.Lane("slow"))
        module = tracker.VersionTracker(
            lanes, lambda settled: partial(View, None, None, settled), id
        )
        module.touch()
        module.hurry()
        return await asyncio.wait_for(module.current(settled=True), PATIENCE)

    assert asyncio.run(settle()).settled
