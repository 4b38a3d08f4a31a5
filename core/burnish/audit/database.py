"""The advisories on disk: an SQLite file in the home folder, made from OSV's archive."""

import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO, Any

from packaging.utils import canonicalize_name

from burnish.audit.advisory import Advisory, advisories_in
from burnish.errors import BurnishError
from burnish.reading import MEGABYTE
from burnish.system.atomic import replacing
from burnish.system.home import home_folder

MAX_RECORD = 16 * MEGABYTE
UPDATE = "Run `burnish audit --update`."

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE advisories (package TEXT, id TEXT, modified TEXT, advisory TEXT);
    CREATE INDEX by_package ON advisories (package);
    CREATE TABLE edition (records INTEGER, newest TEXT);
"""
_ADD_EDITION = "INSERT INTO edition SELECT count(DISTINCT id), max(modified) FROM advisories"
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_BAD_RECORD = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Edition:
    """How many records the database has, and the day on which the newest was changed."""

    records: int
    newest: date


def look_up(packages: Iterable[str]) -> tuple[Edition, dict[str, list[Advisory]]]:
    """The advisories of each package. Raises BurnishError if there is no database to read."""
    file = _file()
    if not file.is_file():
        raise BurnishError(f"there are no advisories on this machine to check against. {UPDATE}")
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
            return _edition(connection), {it: _about(connection, it) for it in set(packages)}
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise BurnishError(f"the advisories in {file} are damaged: {error}. {UPDATE}") from error


def install(archive: IO[bytes], origin: str) -> Edition:
    """Replace the database with the records of a zip file. If that fails, the old one stays."""
    try:
        with replacing(_file()) as draft, closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_SCHEMA)
            with connection:
                insert = "INSERT INTO advisories VALUES (?, ?, ?, ?)"
                if not connection.executemany(insert, _rows(archive, origin)).rowcount > 0:
                    raise _refusal(origin, "it has no advisory for PyPI")
                connection.execute(_ADD_EDITION)
            return _edition(connection)
    except _BAD_ARCHIVE as error:
        raise _refusal(origin, "it is no whole zip file") from error
    except sqlite3.Error as error:
        raise BurnishError(f"cannot write {_file()}: {error}. Check the disk.") from error


def _file() -> Path:
    return home_folder() / "advisories.db"


def _edition(connection: sqlite3.Connection) -> Edition:
    [(records, newest)] = connection.execute("SELECT records, newest FROM edition")
    return Edition(records, date.fromisoformat(newest))


def _about(connection: sqlite3.Connection, package: str) -> list[Advisory]:
    query = "SELECT advisory FROM advisories WHERE package = ? ORDER BY id"
    rows = connection.execute(query, (canonicalize_name(package),))
    return [Advisory(**json.loads(text)) for (text,) in rows]


def _rows(archive: IO[bytes], origin: str) -> Iterator[tuple[str, ...]]:
    with zipfile.ZipFile(archive) as records:
        for name in records.namelist():
            if not name.endswith(".json") or name.startswith("__MACOSX/"):
                continue
            try:
                with records.open(name) as member:
                    yield from _rows_of(json.loads(member.read(MAX_RECORD)))
            except _BAD_RECORD as error:
                raise _refusal(origin, f"{name!r} in it is no OSV record") from error


def _rows_of(record: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for package, advisory in advisories_in(record):
        modified = date.fromisoformat(record["modified"][:10]).isoformat()
        yield package, advisory.id, modified, json.dumps(vars(advisory))


def _refusal(origin: str, cause: str) -> BurnishError:
    return BurnishError(f"{origin} cannot be used: {cause}. Try again, or name OSV's PyPI/all.zip.")
