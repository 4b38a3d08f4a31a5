"""Taking records out of the database: those that the user names, and those over the size cap."""

import json
import math
import sqlite3
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from burnish.feedback.named_paths import NamedPaths
from burnish.feedback.piece_origins import PieceOrigins
from burnish.feedback.rows import drop_unused_chunks, pack_texts, piece_entries, unpack_texts


@dataclass(frozen=True)
class RecordFilter:
    """Records of these files or folders (any, if none), made before this time (any, if none)."""

    paths: tuple[Path, ...] = ()
    before: float | None = None


@dataclass(frozen=True)
class Erasure:
    """The ids of the records that go, and of those that only lose a piece quoted from the paths."""

    records: tuple[str, ...]
    quoting: tuple[str, ...]


def select(
    connection: sqlite3.Connection, selection: RecordFilter
) -> tuple[list[str], dict[str, list[int]]]:
    """The ids of the chosen records, and for other records the places of their chosen pieces."""
    named = NamedPaths(selection.paths)
    is_chosen = cache(lambda name: named.hold(Path(name)))
    recorded = (path for (path,) in connection.execute("SELECT DISTINCT path FROM records"))
    origins = PieceOrigins(selection.paths, recorded)
    records, pieces = [], {}
    before = math.inf if selection.before is None else selection.before
    older = "SELECT id, path, piece_paths FROM records WHERE time < ? ORDER BY number"
    for row in connection.execute(older, (before,)):
        if not selection.paths or is_chosen(row["path"]):
            records.append(row["id"])
        elif places := [
            place
            for place, (title, files) in enumerate(piece_entries(row["piece_paths"]))
            if (any(map(is_chosen, files)) if files else origins.may_hold(title, row["path"]))
        ]:
            pieces[row["id"]] = places
    return records, pieces


def has_records(connection: sqlite3.Connection) -> bool:
    """A new database on a full disk has no tables."""
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'records'").fetchall())


def erase(connection: sqlite3.Connection, selection: RecordFilter) -> Erasure:
    """Delete the chosen records and pieces, and every chunk that only they used."""
    records, pieces = select(connection, selection)
    connection.executemany("DELETE FROM records WHERE id = ?", [(id_,) for id_ in records])
    quoting = connection.execute(
        "SELECT id, piece_paths, texts FROM records WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(pieces)),),
    )
    connection.executemany(
        "UPDATE records SET piece_paths = ?, texts = ? WHERE id = ?",
        [(*_without_pieces(row, pieces[row["id"]]), row["id"]) for row in quoting],
    )
    drop_unused_chunks(connection)
    return Erasure(tuple(records), tuple(pieces))


def _without_pieces(row: sqlite3.Row, places: list[int]) -> tuple[str, bytes]:
    """A row's `piece_paths` and `texts`, less the pieces at some places."""
    names, texts = json.loads(row["piece_paths"]), unpack_texts(row["texts"])
    for place in reversed(places):
        del names[place], texts[place + 1]
    return json.dumps(names), pack_texts(texts)


def shrink_to(connection: sqlite3.Connection, cap: int) -> None:
    """Past the cap, drop records until a tenth is free: unseen ones first, then the oldest."""
    if _bytes_in_use(connection) <= cap:
        return
    while _bytes_in_use(connection) > 0.9 * cap:
        dropped = connection.execute(
            """DELETE FROM records WHERE number IN (
                SELECT number FROM records ORDER BY outcome != 'unseen', time, number
                LIMIT (SELECT (count(*) + 18) / 20 FROM records))"""
        )
        if not dropped.rowcount:  # the newest record stays, however large
            return
        drop_unused_chunks(connection)


def _bytes_in_use(connection: sqlite3.Connection) -> int:
    (used,) = connection.execute(
        """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    ).fetchone()
    return int(used)
