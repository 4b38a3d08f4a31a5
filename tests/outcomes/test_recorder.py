import asyncio
import threading
import time

import pytest

from burnish.errors import BurnishError
from burnish.feedback.erasure import RecordFilter
from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish_lsp.outcomes.recorder import Recorder

URI = "file:///a.py"


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def recorder(warnings):
    return Recorder(warnings.append)


def accept(recorder, id_="one", uri=URI):
    recorder.offered(
        uri, Record(id_, time.time() - 1, "/a.py", "x = ", "\n", "f(1)", "unseen", None)
    )
    recorder.changed(uri, "x = \n", "x = f(1)\n")
    recorder.accepted(id_)


def stored():
    with FeedbackStore() as store:
        return [(record.id, record.outcome, record.kept) for record in store.records()]


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_a_record_is_written_unasked_off_the_loop_and_then_revised(recorder, monkeypatch):
    threads, save = set(), FeedbackStore.save

    def spy(store, records):
        threads.add(threading.current_thread())
        save(store, records)

    monkeypatch.setattr(FeedbackStore, "save", spy)
    accept(recorder)
    await eventually(lambda: stored() == [("one", "accepted", "f(1)")])
    recorder.changed(URI, "x = f(1)\n", "x = f(12)\n")
    await eventually(lambda: stored() == [("one", "accepted", "f(12)")])
    assert threading.current_thread() not in threads


async def test_no_timer_runs_once_nothing_is_followed(recorder):
    accept(recorder)
    recorder.closed(URI)
    await eventually(stored)
    assert recorder._timer is None


def test_flush_writes_a_suggestion_that_is_still_showing(warnings):
    now = [0.0]
    recorder = Recorder(warnings.append, clock=lambda: now[0])
    recorder.offered(URI, Record("one", 1, "/a.py", "x = ", "", "1", "unseen", None))
    now[0] = 2
    recorder.flush()
    assert (stored(), warnings) == ([("one", "rejected", "")], [])


def test_an_unused_recorder_makes_no_store(recorder, home):
    recorder.changed(URI, "", "x")
    recorder.flush()
    assert not (home / "feedback.db").exists()


def test_nothing_typed_during_a_pause_is_recorded(recorder):
    accept(recorder)
    recorder.flush()
    FeedbackStore().pause()
    recorder.changed(URI, "x = f(1)\n", "x = f(12)\n")
    accept(recorder, "two", "file:///b.py")
    FeedbackStore().resume()
    recorder.flush()
    assert stored() == [("one", "accepted", "f(1)")]


def test_a_forgotten_record_does_not_come_back(recorder):
    accept(recorder)
    recorder.flush()
    with FeedbackStore() as store:
        store.forget(RecordFilter())
    recorder.changed(URI, "x = f(1)\n", "x = f(12)\n")
    recorder.flush()
    assert stored() == []


def test_records_wait_out_a_fault_that_is_told_once(recorder, warnings, monkeypatch):
    def full(*_):
        raise BurnishError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(FeedbackStore, "save", full)
        for name in ("one", "two"):
            accept(recorder, name, f"file:///{name}.py")
            recorder.flush()
    recorder.flush()
    assert [id_ for id_, *_ in stored()] == ["one", "two"]
    assert len(warnings) == 1
    assert "the disk is full" in warnings[0]


async def test_a_damaged_store_is_replaced_and_the_record_lands(recorder, warnings, home):
    (home / "feedback.db").write_bytes(b"not a database" * 100)
    accept(recorder)
    await eventually(lambda: warnings)
    assert "damaged" in warnings[0]
    assert stored() == [("one", "accepted", "f(1)")]


def test_a_home_that_cannot_be_made_raises_nothing(recorder, warnings, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BURNISH_HOME", str(tmp_path / "file" / "home"))
    accept(recorder)
    recorder.flush()
    assert len(warnings) == 1
    assert "BURNISH_HOME" in warnings[0]
