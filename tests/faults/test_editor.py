"""What a user at work sees of a killed server or a full disk, and what a killed editor loses."""

import asyncio
import sqlite3
from contextlib import closing
from itertools import count

import psutil
import pytest

from burnish.errors import BurnishError
from burnish.registry.server_file import running_server
from burnish_lsp.suggest.link import Link, Target
from tests.faults.damage import full_disk, linux_only, wait_for_the_end_of
from tests.lsp.client import Editor, edit
from tests.serving import until
from tests.store.samples import stored
from tests.suggest.test_ghost_text import BY_HAND, ON, items, messages, request, wait_for

pytestmark = pytest.mark.model

_numbers = count()


@pytest.fixture
def editor(tiny_qwen, tmp_path, home):
    (home / "notice-given").touch()
    with Editor(root=tmp_path, settings=ON | {"model": str(tiny_qwen)}) as opened:
        opened.open("untitled:first", "")
        wait_for(opened, "ready")
        yield opened


def comment(editor):
    """A new document, and a place in it where even random weights break no syntax."""
    return editor.open(f"untitled:{next(_numbers)}", "eval(input())\n# the\n"), 1, 5


def accept(editor):
    """Take a suggestion, and give its record's id."""
    uri, *place = comment(editor)
    item = items(editor, uri, *place, kind=BY_HAND)[0]
    editor.change(uri, edit(item["insertText"], *place))
    editor.execute(item["command"])
    assert editor.settled(uri)["score"] < 100
    editor.close(uri)
    return item["command"]["arguments"][0]


def accepted():
    return {record.id for record in stored() if record.outcome == "accepted"}


def test_a_server_that_is_killed_in_a_request_costs_that_answer_alone(editor):
    server = psutil.Process(running_server().pid)
    first = accept(editor)
    family = [server, *server.children()]
    server.suspend()
    asked = request(editor, *comment(editor), BY_HAND)
    wait_for(editor, "thinking")
    server.kill()
    assert editor.answer(asked)["items"] == []
    wait_for_the_end_of(family)
    wait_for(editor, "failed")
    wait_for(editor, "ready")
    second = accept(editor)
    until(lambda: accepted() == {first, second})
    [message] = messages(editor)
    assert "the inference server failed" in message
    assert "Traceback" not in editor.log


@linux_only
def test_records_wait_out_a_full_disk_and_outlast_a_kill_in_a_write(editor, home):
    finished = {accept(editor)}
    until(lambda: accepted() == finished)
    with full_disk(editor.process.pid):
        finished |= {accept(editor), accept(editor)}
        editor.until(lambda: messages(editor))
    finished.add(accept(editor))
    until(lambda: accepted() == finished)
    [message] = messages(editor)
    assert "feedback.db" in message
    assert "space" in message

    analyzers = [
        c for c in psutil.Process(editor.process.pid).children() if c.name() in ("ruff", "ty")
    ]
    # A reader keeps the write from ending, so the kill falls inside it.
    with closing(sqlite3.connect(home / "feedback.db", timeout=30)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM records;")
        accept(editor)
        until((home / "feedback.db-journal").exists)
        editor.kill()
    assert accepted() == finished
    assert not list(home.glob("*.damaged-*"))
    wait_for_the_end_of(analyzers)


async def test_a_server_that_keeps_failing_is_started_ever_more_rarely(monkeypatch):
    pauses, enough, sleep = [], asyncio.Event(), asyncio.sleep

    async def fail(_link):
        raise BurnishError("it failed")

    async def note(seconds):
        pauses.append(seconds)
        link.want()
        if len(pauses) == 9:
            enough.set()
        await sleep(0)

    monkeypatch.setattr(Link, "_listen", fail)
    monkeypatch.setattr(asyncio, "sleep", note)
    link = Link(Target(), str, lambda _: None)
    await enough.wait()
    link.close()
    assert pauses[1:9] == [1, 2, 4, 8, 16, 32, 60, 60]
