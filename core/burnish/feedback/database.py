"""The SQLite file: opening it, bringing its schema up to date, and naming its faults.

It uses a rollback journal, not a write-ahead log: once a transaction ends there is one file, and
erased text lingers nowhere else. Every transaction is short, so windows wait little on each other.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

from filelock import FileLock

from burnish.errors import BurnishError
from burnish.feedback.migrations import MIGRATIONS
from burnish.feedback.rows import Batch, DamagedRowError
from burnish.feedback.salvage import whole_records
from burnish.system.home import set_aside

_WAIT_SECONDS = 20
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_NEXT_STEP = {
    sqlite3.SQLITE_BUSY: "Another program is holding it. Try again when that has finished.",
    sqlite3.SQLITE_FULL: "Free some disk space. The records already stored are safe.",
}


class DamagedStoreError(BurnishError):
    """The database could not be read, and was moved out of the way."""


class NoRoomError(BurnishError):
    """A write failed, as it does on a full disk."""


def _vacuum(connection: sqlite3.Connection) -> None:
    # This needs room for a copy. Without it, `secure_delete` has still zeroed the rows.
    with suppress(sqlite3.OperationalError):
        connection.execute("VACUUM")


class Database:
    """One connection, for one thread at a time. It opens on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._is_cramped = False

    def close(self) -> None:
        """Let go of the file. Another use opens it again."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def set_aside_files(self) -> list[Path]:
        """The damaged databases that were moved out of the way."""
        return sorted(self.path.parent.glob(f"{self.path.name}.damaged-*"))

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """A connection whose statements take effect together, or not at all."""
        try:
            with self._connect() as connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                # A newer release may have changed the schema since this connection was opened.
                self._steps_to_run(connection)
                yield connection
        except (DamagedRowError, JSONDecodeError, UnicodeDecodeError) as error:
            raise self._start_anew(error) from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGED:
                raise self._start_anew(error) from error
            advice = _NEXT_STEP.get(code, "Check its permissions and the free space on the disk.")
            kind = NoRoomError if code in _NO_ROOM else BurnishError
            raise kind(f"cannot use {self.path}: {error}. {advice}") from error

    def verify(self) -> None:
        """Read every page. Damage is met as it would be in use."""
        with self.transaction() as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise self._start_anew(verdict)

    def rewrite(self) -> None:
        """Build the file anew, so that no scrap of a deleted row stays in a page's slack."""
        if not self._is_cramped:
            _vacuum(self._connect())

    @contextmanager
    def without_room(self) -> Iterator[None]:
        """For erasing on a full disk: transactions keep their journal in memory, and an older
        schema stays as it is."""
        self.close()
        self._is_cramped = True
        try:
            yield
        finally:
            self.close()
            self._is_cramped = False

    def check_overwritable(self) -> None:
        """Raise OSError unless the file can be changed in place: some full disks refuse that too,
        and then a journal in memory could not undo a change that was half made."""
        self.close()
        with self.path.open("r+b", buffering=0) as file:
            end = file.seek(max(self.path.stat().st_size - 1, 0))
            last = file.read(1)
            file.seek(end)
            file.write(last)
            os.fsync(file.fileno())

    def _connect(self) -> sqlite3.Connection:
        if self._connection is not None and self._inode == self._inode_on_disk():
            return self._connection
        self.close()
        with suppress(FileExistsError):
            self.path.touch(mode=0o600, exist_ok=False)
        self._inode = self._inode_on_disk()
        connection = sqlite3.connect(
            self.path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            # SQLite's own decoding reports damaged text with an error that has no code.
            connection.text_factory = bytes.decode
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            if self._is_cramped:
                connection.execute("PRAGMA journal_mode = MEMORY")
            else:
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if not self._steps_to_run(connection):
            return
        connection.execute("PRAGMA auto_vacuum = FULL")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
            # Asked again under the lock: another window may have been here first.
            names = self._steps_to_run(connection)
            for action in (action for name in names for action in MIGRATIONS[name]):
                if isinstance(action, str):
                    connection.execute(action)
                else:
                    action(connection)
            connection.executemany("INSERT INTO migrations VALUES (?)", [(name,) for name in names])
        if len(names) < len(MIGRATIONS):
            _vacuum(connection)

    def _steps_to_run(self, connection: sqlite3.Connection) -> list[str]:
        done = set()
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchall():
            done = {name for (name,) in connection.execute("SELECT name FROM migrations")}
        if done - MIGRATIONS.keys():
            raise BurnishError(
                f"{self.path} was written by a newer release of Burnish, and is left as it is. "
                "Upgrade Burnish, or set BURNISH_HOME to another folder."
            )
        return [name for name in MIGRATIONS if name not in done]

    def _inode_on_disk(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _start_anew(self, cause: object) -> DamagedStoreError:
        self.close()
        fault = f"{self.path} was damaged ({' '.join(str(cause).split())})"
        with FileLock(f"{self.path}.lock", mode=0o600):
            if self._inode != self._inode_on_disk():
                return DamagedStoreError(f"{fault}, and another window has replaced it. Try again.")
            damaged = set_aside(self.path)
        return DamagedStoreError(
            f"{fault}. It is kept as {damaged}, and {self._recover(damaged)}. Try again."
        )

    def _recover(self, damaged: Path) -> str:
        """Copy the whole records of a damaged file into this one, and say how that went."""
        copied = 0
        try:
            for records in whole_records(damaged):
                batch = Batch.of(records)
                with self.transaction(write=True) as connection:
                    copied += batch.insert(connection)
        except (BurnishError, OSError, sqlite3.Error) as error:
            return f"copying its records stopped after {copied:,} ({error})"
        return f"a new store holds every record that could still be read: {copied:,}"
