"""Results and indexed modules by content, in SQLite. A cache that does not work only costs time."""

import hashlib
import json
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import burnish
from burnish.errors import BurnishError
from burnish.project.content import Content
from burnish.project.scored import CellFinding, CellFunction, Scored
from burnish.quality.model.finding import Finding, Fix, Step
from burnish.quality.model.options import Options
from burnish.quality.model.report import FunctionScore, Report, Suppression
from burnish.system.digests import source_digest
from burnish.system.home import home_folder

MAX_BYTES = 64 * 1024 * 1024
_ANALYZERS = ("bandit", "radon", "ruff", "ty")
_TYPES = (Scored, Report, FunctionScore, CellFunction, Finding, CellFinding, Fix, Step, Suppression)
_BY_NAME = {kind.__name__: kind for kind in _TYPES}
_SECONDS_A_DAY = 86_400
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, day INTEGER, result BLOB);
"""
# Results of format 0 may quote secrets, so they are erased and not just left to age.
_FORMAT = 1
_START_ANEW = f"DELETE FROM results; VACUUM; PRAGMA user_version = {_FORMAT};"
_DROP_OLDEST = """
    DELETE FROM results WHERE rowid IN (
        SELECT rowid FROM (
            SELECT rowid, sum(length(result)) OVER (ORDER BY day DESC, rowid DESC) AS newer
            FROM results
        ) WHERE newer > ?
    )
"""


class Cache:
    """With no connection, it holds nothing."""

    def __init__(self, connection: sqlite3.Connection | None = None) -> None:
        self._connection = connection
        self._scorer = scorer_digest() if connection else b""
        self._today = int(time.time()) // _SECONDS_A_DAY
        self._renewed: list[tuple[int, bytes]] = []
        self._grown = False
        self.damaged = False

    def key(self, content: Content) -> bytes:
        """A digest of the file, its options and the scorer."""
        head = ascii([content.name, _as_text(content.options), bool(content.place)]).encode()
        return hashlib.sha256(b"\0".join((self._scorer, head, content.data))).digest()

    def module_key(self, data: bytes) -> bytes:
        """That of what the index holds of a file."""
        return hashlib.sha256(b"\0".join((self._scorer, b"index", data))).digest()

    def get(self, key: bytes) -> Scored | None:
        """The stored result, unless it is missing or damaged."""
        text, _, answers = (self.get_bytes(key) or b"").partition(b"\0")
        with suppress(ValueError, TypeError, KeyError):
            scored: Scored = json.loads(text, object_hook=_revive)
            return replace(scored, answers=answers)
        return None

    def put(self, results: Mapping[bytes, Scored]) -> None:
        """Store results now, so that an interrupted run keeps what it finished."""
        self.put_bytes({key: _stored(it) for key, it in results.items() if it.repeatable})

    def get_bytes(self, key: bytes) -> bytes | None:
        for day, blob in self._run("SELECT day, result FROM results WHERE key = ?", (key,)):
            with suppress(zlib.error, TypeError):
                data = zlib.decompress(blob)
                if day != self._today:
                    self._renewed.append((self._today, key))
                return data
        return None

    def put_bytes(self, values: Mapping[bytes, bytes]) -> None:
        if self._connection:
            rows = [(key, self._today, zlib.compress(data, 1)) for key, data in values.items()]
            self._run("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", *rows)
            self._grown = True

    def trim(self, max_bytes: int = MAX_BYTES) -> None:
        """Drop the results that have gone unused longest."""
        self._run("UPDATE results SET day = ? WHERE key = ?", *self._renewed)
        if self._grown:
            self._run(_DROP_OLDEST, (max_bytes,))

    def _run(self, statement: str, *rows: tuple[object, ...]) -> list[Any]:
        if self._connection is None:
            return []
        try:
            with self._connection as connection:
                return [found for row in rows for found in connection.execute(statement, row)]
        except sqlite3.Error as error:
            self._connection = None
            self.damaged = _is_damage(error)
            return []


@contextmanager
def open_cache() -> Iterator[Cache]:
    """The cache in the home folder. A damaged one is thrown away."""
    try:
        file = home_folder("cache") / "scores.db"
        connection = _connect(file)
    except (BurnishError, OSError, sqlite3.Error):
        yield Cache()
        return
    with closing(connection):
        cache = Cache(connection)
        yield cache
        cache.trim()
    if cache.damaged:
        with suppress(OSError):
            file.unlink()


def drop_cache() -> None:
    """Delete every cached result."""
    for file in home_folder().glob("cache/scores.db*"):
        with suppress(OSError):  # Windows refuses while a run has it open
            file.unlink()


def scorer_digest() -> bytes:
    """Changes with Python, an analyzer or Burnish's own code, released or not."""
    versions = repr([sys.version, *map(version, _ANALYZERS)]).encode()
    return hashlib.sha256(versions + source_digest(burnish)).digest()


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=2)
    try:
        connection.executescript(_SCHEMA)
        if connection.execute("PRAGMA user_version").fetchone()[0] != _FORMAT:
            connection.executescript(_START_ANEW)
    except sqlite3.Error as error:
        connection.close()
        if _is_damage(error):
            file.unlink()
        raise
    return connection


def _is_damage(error: sqlite3.Error) -> bool:
    # A lock, a full disk and a read-only file are subclasses.
    return type(error) is sqlite3.DatabaseError


@lru_cache(maxsize=64)
def _as_text(options: Options) -> str:
    return json.dumps(options.as_json())


def _stored(scored: Scored) -> bytes:
    text = json.dumps(scored, default=_flatten)
    return text.encode() + b"\0" + scored.answers


def _flatten(value: object) -> dict[str, Any]:
    fields = {name: it for name, it in vars(value).items() if not isinstance(it, bytes)}
    return {"@": type(value).__name__, **fields}


def _revive(fields: dict[str, Any]) -> object:
    if "flow" in fields:
        fields["flow"] = tuple(fields["flow"])
    if "edits" in fields:
        fields |= {"edits": (), "names": tuple(fields["names"])}
    return _BY_NAME[fields.pop("@")](**fields) if "@" in fields else fields
