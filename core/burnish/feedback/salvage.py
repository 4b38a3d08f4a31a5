"""Reading what is still whole in a damaged database, without changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from burnish.feedback.record import Record
from burnish.feedback.rows import DamagedRowError, read_records

_RECORDS_A_READ = 64
_LOST = (sqlite3.DatabaseError, DamagedRowError, UnicodeDecodeError, MemoryError)
# Each walks other pages, so one may get past the place where another stops.
_LISTINGS = (
    "SELECT number FROM records ORDER BY number",
    "SELECT number FROM records ORDER BY number DESC",
    "SELECT number FROM records ORDER BY time",
    "SELECT number FROM records ORDER BY id",
)


def whole_records(damaged: Path) -> Iterator[list[Record]]:
    """The records that can be read, some at a time, in their order of arrival."""
    address = f"{damaged.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as source:
        source.row_factory = sqlite3.Row
        # Without this, SQLite reads nothing from a file that has lost its end.
        source.execute("PRAGMA writable_schema = ON")
        numbers = sorted(set(_numbers(source)))
        for start in range(0, len(numbers), _RECORDS_A_READ):
            yield _readable(source, numbers[start : start + _RECORDS_A_READ])


def _numbers(source: sqlite3.Connection) -> Iterator[int]:
    for listing in _LISTINGS:
        with suppress(*_LOST):
            yield from (number for (number,) in source.execute(listing) if isinstance(number, int))


def _readable(source: sqlite3.Connection, numbers: list[int]) -> list[Record]:
    try:
        return read_records(source, numbers)
    except _LOST:
        if len(numbers) == 1:
            return []
    return [record for number in numbers for record in _readable(source, [number])]
