"""A record as a row of the database, with its long texts held as shared chunks."""

# burnish: file-ignore[query-in-loop] Each write depends on the rows and chunks written before it.

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from hashlib import blake2b
from typing import Any, Self

from rapidfuzz.distance import LCSseq

from burnish.feedback.chunks import split_chunks
from burnish.feedback.record import Record
from burnish.feedback.redaction import redact
from burnish.prompt.context import Piece, Window

_PLAIN_COLUMNS = (
    *("id", "time", "path", "outcome", "model", "adapter"),
    *("confidence", "taken", "suggestion", "kept", "edit"),
)
_INSERT = """INSERT INTO records (id, time, path, outcome, model, adapter, confidence, taken, saved,
    suggestion, kept, cursor, prompt_window, piece_paths, texts, edit)
    VALUES (:id, :time, :path, :outcome, :model, :adapter, :confidence, :taken, :saved,
    :suggestion, :kept, :cursor, :prompt_window, :piece_paths, :texts, :edit)"""
_UPDATE = """UPDATE records SET outcome = :outcome, taken = :taken, saved = :saved,
    suggestion = :suggestion, kept = :kept, texts = :texts WHERE id = :id"""
_TWINS = """SELECT id, texts FROM records WHERE path = :path AND cursor = :cursor
    AND outcome = :outcome AND suggestion = :suggestion AND kept IS :kept"""
_CONTENT_ID = re.compile(r"[0-9a-f]{24}")
_RECORDS_NUMBERED = """SELECT records.* FROM json_each(?) AS wanted
    JOIN records ON number = wanted.value ORDER BY wanted.key"""
_CHUNKS_NUMBERED = """SELECT number, packed FROM chunks
    WHERE number IN (SELECT value FROM json_each(?))"""


class DamagedRowError(Exception):
    """SQLite gave a row that cannot have been written so."""


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (zlib.error, ValueError, TypeError, LookupError) as error:
        raise DamagedRowError(f"a record cannot be read: {error}") from error


@dataclass(frozen=True)
class _Row:
    columns: dict[str, Any]
    digests: list[list[bytes]]
    is_named_by_content: bool


class Batch:
    """Records made ready before a transaction starts, so that it holds the lock only to write."""

    def __init__(self) -> None:
        self._rows: list[_Row] = []
        self._chunks: dict[bytes, tuple[bytes, bytes]] = {}

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        """A batch that holds these records."""
        batch = cls()
        for record in records:
            batch.append(record)
        return batch

    def append(self, record: Record) -> None:
        """Mask the record's secrets and cut its texts. With no id, its content gives it one."""
        record = redact(record)
        texts = [record.prefix + record.suffix, *(piece.text for piece in record.pieces)]
        digests = [[self._digest(chunk) for chunk in split_chunks(text)] for text in texts]
        columns = _columns(record)
        if not record.id:
            content = [
                columns[name] for name in ("path", "cursor", "suggestion", "kept", "outcome")
            ]
            identity = json.dumps(content).encode() + b"".join(digests[0])
            columns["id"] = blake2b(identity, digest_size=12).hexdigest()
        self._rows.append(_Row(columns, digests, not record.id))

    def insert(self, connection: sqlite3.Connection, since: float | None = None) -> int:
        """Write the records whose ids are new, unless older than `since`, and count them."""
        written = 0
        for row in self._rows:
            if (since is None or row.columns["time"] >= since) and not _stored(connection, row):
                texts = self._numbers(connection, row)
                if not (row.is_named_by_content and _has_twin(connection, row, texts[0])):
                    connection.execute(_INSERT, {**row.columns, "texts": pack_texts(texts)})
                    written += 1
        return written

    def overwrite(self, connection: sqlite3.Connection) -> None:
        """Replace all the texts of records that are stored already."""
        for row in self._rows:
            texts = pack_texts(self._numbers(connection, row))
            connection.execute(_UPDATE, {**row.columns, "texts": texts})

    def update(self, connection: sqlite3.Connection) -> None:
        """Revise the verdicts of the records that are stored already."""
        for row in self._rows:
            if stored := _stored(connection, row):
                # The kept text may have shown that text beside it is a secret. Pieces stay as
                # they are, since their file may have been forgotten.
                texts = [[self._number(connection, d) for d in row.digests[0]], *stored[1:]]
                connection.execute(_UPDATE, {**row.columns, "texts": pack_texts(texts)})
                if texts != stored:
                    drop_unused_chunks(connection)

    def _numbers(self, connection: sqlite3.Connection, row: _Row) -> list[list[int]]:
        return [[self._number(connection, digest) for digest in text] for text in row.digests]

    def _digest(self, chunk: str) -> bytes:
        data = chunk.encode(errors="replace")
        digest = blake2b(data, digest_size=16).digest()
        # One object for each digest keeps a large import small in memory.
        return self._chunks.setdefault(digest, (digest, data))[0]

    def _number(self, connection: sqlite3.Connection, digest: bytes) -> int:
        found = connection.execute("SELECT number FROM chunks WHERE digest = ?", (digest,))
        if row := found.fetchone():
            return int(row["number"])
        packed = zlib.compress(self._chunks[digest][1])
        added = connection.execute("INSERT INTO chunks VALUES (NULL, ?, ?)", (digest, packed))
        return added.lastrowid or 0


@_decoding()
def read_records(connection: sqlite3.Connection, numbers: list[int]) -> list[Record]:
    """The records in those rows, leaving out any that have been erased meanwhile."""
    found = connection.execute(_RECORDS_NUMBERED, (json.dumps(numbers),))
    rows = [(row, unpack_texts(row["texts"])) for row in found]
    wanted = set().union(*(text for _, texts in rows for text in texts))
    packed = dict(connection.execute(_CHUNKS_NUMBERED, (json.dumps(list(wanted)),)))
    # A missing chunk fails to unpack, as a damaged one does.
    chunks = {number: zlib.decompress(packed.get(number, b"")).decode() for number in wanted}
    return [
        _record(row, ["".join(chunks[number] for number in text) for text in texts])
        for row, texts in rows
    ]


def drop_unused_chunks(connection: sqlite3.Connection) -> None:
    """Delete the chunks that no record lists."""
    unused = {number for (number,) in connection.execute("SELECT number FROM chunks")}
    for (packed,) in connection.execute("SELECT texts FROM records"):
        unused.difference_update(*unpack_texts(packed))
    connection.executemany("DELETE FROM chunks WHERE number = ?", [(n,) for n in unused])


def pack_texts(texts: list[list[int]]) -> bytes:
    """The chunk numbers of a record's file and pieces, as the `texts` column holds them."""
    return zlib.compress(json.dumps(texts, separators=(",", ":")).encode())


@_decoding()
def unpack_texts(packed: bytes) -> list[list[int]]:
    """The inverse of `pack_texts`."""
    texts: list[list[int]] = json.loads(zlib.decompress(packed))
    return texts


def _stored(connection: sqlite3.Connection, row: _Row) -> list[list[int]] | None:
    found = connection.execute("SELECT texts FROM records WHERE id = :id", row.columns).fetchone()
    return unpack_texts(found["texts"]) if found else None


def _has_twin(connection: sqlite3.Connection, row: _Row, text: list[int]) -> bool:
    """An id is made from masked text, so a record that was masked anew is here under another."""
    twins = connection.execute(_TWINS, row.columns)
    return any(
        unpack_texts(packed)[0] == text and _CONTENT_ID.fullmatch(id_) for id_, packed in twins
    )


def _columns(record: Record) -> dict[str, Any]:
    sources = record.piece_sources or [()] * len(record.pieces)
    columns = {
        **{name: getattr(record, name) for name in _PLAIN_COLUMNS},
        "saved": _characters_saved(record),
        "cursor": len(record.prefix),
        "prompt_window": json.dumps(record.window and astuple(record.window)),
        "piece_paths": json.dumps(list(map(_piece_entry, record.pieces, sources))),
    }
    # An editor's buffer may hold half of a surrogate pair, which SQLite refuses.
    return {
        name: value.encode(errors="replace").decode() if isinstance(value, str) else value
        for name, value in columns.items()
    }


def _piece_entry(piece: Piece, sources: tuple[str, ...]) -> str | list[str]:
    return [piece.path, *sources] if sources else piece.path


def piece_entries(column: str) -> list[tuple[str, tuple[str, ...]]]:
    """Each piece's title and its files, from `piece_paths`. An entry is a title, or a list."""
    entries = ([entry] if isinstance(entry, str) else entry for entry in json.loads(column))
    return [(title, tuple(sources)) for title, *sources in entries]


def _characters_saved(record: Record) -> int:
    if record.edit or record.outcome not in ("accepted", "partial"):
        return 0
    surviving = LCSseq.similarity(record.suggestion, record.kept or "")
    taken = surviving if record.taken is None else min(record.taken, surviving)
    return max(taken - 1, 0)  # accepting costs a key


def _record(row: sqlite3.Row, texts: list[str]) -> Record:
    window, entries = json.loads(row["prompt_window"]), piece_entries(row["piece_paths"])
    sources = tuple(files for _, files in entries)
    return Record(
        id=row["id"],
        time=row["time"],
        path=row["path"],
        prefix=texts[0][: row["cursor"]],
        suffix=texts[0][row["cursor"] :],
        suggestion=row["suggestion"],
        outcome=row["outcome"],
        kept=row["kept"],
        model=row["model"],
        adapter=row["adapter"],
        confidence=row["confidence"],
        window=Window(*window) if window else None,
        pieces=tuple(map(Piece, (title for title, _ in entries), texts[1:])),
        piece_sources=sources if any(sources) else (),
        taken=row["taken"],
        edit=dict(row).get("edit"),  # An earlier step of a migration reads rows that have none.
    )
