"""A damaged line of feedback is refused by its number, or else survives export and import."""

import io
from dataclasses import replace

import pytest
from hypothesis import given

from burnish.errors import BurnishError
from burnish.feedback.erasure import RecordFilter
from burnish.feedback.exchange import from_lines, to_line
from burnish.feedback.store import FeedbackStore
from burnish.reading import read_lines
from tests.fuzz.damage import as_json_line, briefly, damaged, however_saved

RECORD = {
    "id": "one",
    "time": 1000.0,
    "path": "a.py",
    "prefix": "import os\nx = ",
    "suffix": "\n",
    "suggestion": "f(1)",
    "outcome": "accepted",
    "kept": "f(2)",
    "model": "smollm2-135m",
    "adapter": "a1",
    "confidence": 0.5,
    "window": {"start": 0, "split": 10, "end": 1},
    "pieces": [{"path": "b.py", "text": "def f(n): ...\n"}],
    "taken": 4,
}


def read(data):
    return list(from_lines(read_lines(io.BytesIO(data), "f.jsonl"), "f.jsonl"))


@however_saved
def test_it_reads_the_same_however_it_was_saved(saved):
    data = as_json_line(RECORD) + as_json_line(RECORD | {"id": "two"})
    assert [record.id for record in read(data)] == ["one", "two"]
    assert read(saved(data)) == read(data)


@pytest.mark.parametrize(("written", "meant"), [("outcom", "outcome"), ("Kept", "kept")])
def test_a_mistyped_field_is_named_with_the_right_one(written, meant):
    fields = {written if name == meant else name: value for name, value in RECORD.items()}
    with pytest.raises(BurnishError, match=f"line 1: .*'{written}' should be spelled '{meant}'"):
        read(as_json_line(fields))


def test_another_programs_fields_are_ignored():
    needed = {name: RECORD[name] for name in ("path", "prefix", "suffix", "kept")}
    [record] = read(as_json_line(needed | {"_id": 7, "timestamp": 1, "token": 2, "paths": []}))
    assert (record.id, record.kept) == ("", "f(2)")


def test_a_damaged_line_is_refused_or_survives_export_and_import():
    @briefly
    @given(damaged(RECORD, as_json_line))
    def check(data):
        try:
            records = read(data)
        except BurnishError as error:
            assert str(error).startswith("f.jsonl, line ") and len(str(error)) < 300
            return
        assert store.add(replace(record, id="") for record in records) == len(records)
        stored = list(store.records())
        assert len(stored) == len(records)
        assert read("\n".join(map(to_line, stored)).encode()) == stored
        store.forget(RecordFilter())

    with FeedbackStore() as store:
        check()
