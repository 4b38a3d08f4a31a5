"""The feedback database's schema, as named steps. Add steps at the end and never edit one."""

import sqlite3
from collections.abc import Callable

from burnish.feedback.redaction import redact
from burnish.feedback.rows import Batch, drop_unused_chunks, read_records

Action = str | Callable[[sqlite3.Connection], None]

_RECORDS_A_READ = 32


def _mask_again(connection: sqlite3.Connection) -> None:
    """Mask what the detector finds today. A later step may name this too."""
    numbers = [number for (number,) in connection.execute("SELECT number FROM records")]
    for start in range(0, len(numbers), _RECORDS_A_READ):
        records = read_records(connection, numbers[start : start + _RECORDS_A_READ])
        Batch.of(record for record in records if redact(record) != record).overwrite(connection)
    drop_unused_chunks(connection)


MIGRATIONS: dict[str, tuple[Action, ...]] = {
    "records_and_chunks": (
        """CREATE TABLE chunks (
            number INTEGER PRIMARY KEY,
            digest BLOB NOT NULL UNIQUE,
            packed BLOB NOT NULL
        )""",
        # `texts` lists the chunks of the file, then those of each piece of another file.
        """CREATE TABLE records (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            time REAL NOT NULL,
            path TEXT NOT NULL,
            outcome TEXT NOT NULL,
            model TEXT,
            adapter TEXT,
            confidence REAL,
            taken INTEGER,
            saved INTEGER NOT NULL,
            suggestion TEXT NOT NULL,
            kept TEXT,
            cursor INTEGER NOT NULL,
            prompt_window TEXT NOT NULL,
            piece_paths TEXT NOT NULL,
            texts BLOB NOT NULL
        )""",
        "CREATE INDEX records_by_time ON records (time)",
    ),
    # From here on an entry of `piece_paths` may be a list: a title, then the piece's files.
    "secrets_by_syntax": ("CREATE INDEX records_by_place ON records (path, cursor)", _mask_again),
    "kinds_of_edit": (
        "ALTER TABLE records ADD COLUMN edit TEXT",
        "CREATE INDEX records_by_edit ON records (edit, time) WHERE edit IS NOT NULL",
    ),
}
