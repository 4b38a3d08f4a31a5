"""The user's record of suggestions, and of what they kept."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from burnish.errors import BurnishError
from burnish.feedback.database import Database, NoRoomError
from burnish.feedback.erasure import Erasure, RecordFilter, erase, has_records, select, shrink_to
from burnish.feedback.record import NEXT_EDIT, Outcome, Record
from burnish.feedback.rows import Batch, read_records
from burnish.project.cache import drop_cache
from burnish.registry.runs import drop_checkpoints, drop_personal_runs, is_training
from burnish.system.home import home_folder

DEFAULT_CAP_MB = 256
_RECORDS_A_READ = 32


@dataclass(frozen=True)
class Totals:
    """What the store holds."""

    outcomes: dict[Outcome, int]
    files: int
    oldest: float | None
    newest: float | None

    @property
    def records(self) -> int:
        """How many records there are, of any outcome."""
        return sum(self.outcomes.values())


class FeedbackStore:
    """`feedback.db` in the home folder. Any number of processes may have it open."""

    def __init__(self) -> None:
        self.path = home_folder() / "feedback.db"
        self.database = Database(self.path)
        self.cap_bytes = _cap_bytes()
        # A file of its own, so that a pause outlasts a damaged database.
        self._pause_marker = self.path.with_name("paused")
        self._forget_marker = self.path.with_name("last-forget")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the database."""
        self.database.close()

    @property
    def paused(self) -> bool:
        """Whether editors are to record nothing. Imports go ahead all the same."""
        return self._pause_marker.exists()

    def pause(self) -> None:
        """Stop recording, in every window."""
        self._pause_marker.touch(mode=0o600)

    def resume(self) -> None:
        """Record again."""
        self._pause_marker.unlink(missing_ok=True)

    def add(self, records: Iterable[Record]) -> int:
        """Store the records whose ids are new, all of them or none, and count them."""
        batch = Batch.of(records)
        with self.database.transaction(write=True) as connection:
            added = batch.insert(connection)
            shrink_to(connection, self.cap_bytes)
        return added

    def save(self, records: Iterable[Record]) -> None:
        """Store an editor's records, revising the verdicts of those that are here already.

        A suggestion from before the last `forget` is only revised, so nothing erased comes back.
        """
        batch = Batch.of(records)
        with self.database.transaction(write=True) as connection:
            batch.update(connection)
            marker = self._forget_marker
            batch.insert(connection, since=marker.stat().st_mtime if marker.exists() else None)
            shrink_to(connection, self.cap_bytes)

    def records(
        self, model: str | None = None, *, last: int | None = None, unseen: bool = True
    ) -> Iterator[Record]:
        """The records, oldest first: of one model (and of none, as mined ones are), or of all."""
        with self.database.transaction() as connection:
            found = connection.execute(
                """SELECT number FROM records
                WHERE (:model IS NULL OR ifnull(model, :model) = :model)
                    AND (:unseen OR outcome != 'unseen')
                ORDER BY time DESC, number DESC LIMIT ifnull(:last, -1)""",
                {"model": model, "last": last, "unseen": unseen},
            )
            numbers = [number for (number,) in found][::-1]
        # A slow reader holds no lock between its reads.
        for start in range(0, len(numbers), _RECORDS_A_READ):
            with self.database.transaction() as connection:
                records = read_records(connection, numbers[start : start + _RECORDS_A_READ])
            yield from records

    def totals(self) -> Totals:
        """Counts of what is stored."""
        with self.database.transaction() as connection:
            outcomes = connection.execute("SELECT outcome, count(*) FROM records GROUP BY outcome")
            rest = connection.execute(
                "SELECT count(DISTINCT path), min(time), max(time) FROM records"
            )
            return Totals(dict(map(tuple, outcomes)), *rest.fetchone())

    def newest_until(self, moment: float) -> float | None:
        """The time of the newest record, less those that a wrong clock has dated later."""
        with self.database.transaction() as connection:
            found = connection.execute("SELECT max(time) FROM records WHERE time <= ?", (moment,))
            newest: float | None = found.fetchone()[0]
            return newest

    def mark(self) -> int:
        """A point in the order of arrival, for `count_since`. Mined records are old, yet new."""
        with self.database.transaction() as connection:
            return int(
                connection.execute("SELECT ifnull(max(number), 0) FROM records").fetchone()[0]
            )

    def count_since(self, mark: int = 0) -> int:
        """How many records with kept text have arrived since the mark."""
        with self.database.transaction() as connection:
            found = connection.execute(
                # A mark beyond any number given out is from a store that has been replaced.
                """SELECT count(*) FROM records WHERE kept != '' AND (edit IS NULL
                OR outcome IN ('accepted', 'changed') AND edit NOT LIKE :next || '%')
                AND (number > :mark
                OR :mark > (SELECT seq FROM sqlite_sequence WHERE name = 'records'))""",
                {"mark": mark, "next": NEXT_EDIT},
            )
            return int(found.fetchone()[0])

    def matching(self, selection: RecordFilter) -> Erasure:
        """What `forget` would erase."""
        try:
            return self._matching(selection)
        except NoRoomError:
            with self.database.without_room():
                return self._matching(selection)

    def _matching(self, selection: RecordFilter) -> Erasure:
        with self.database.transaction() as connection:
            records, pieces = select(connection, selection) if has_records(connection) else ([], {})
        return Erasure(tuple(records), tuple(pieces))

    def _erase(self, selection: RecordFilter) -> Erasure:
        with self.database.transaction(write=True) as connection:
            erasure = erase(connection, selection) if has_records(connection) else Erasure((), ())
            with suppress(OSError):  # `forget` tries again, once there is room
                self._forget_marker.touch(mode=0o600)
        self.database.rewrite()
        return erasure

    def _erase_on_a_full_disk(self, selection: RecordFilter) -> Erasure:
        erasure = self.matching(selection)
        if selection != RecordFilter():
            self.database.check_overwritable()
            with self.database.without_room():
                return self._erase(selection)
        self.close()
        with suppress(OSError), self.path.open("r+b") as file:
            file.write(bytes(self.path.stat().st_size))
            file.flush()
            os.fsync(file.fileno())
        for name in (self.path.name, f"{self.path.name}-journal"):
            self.path.with_name(name).unlink(missing_ok=True)
        return erasure

    def forget(self, selection: RecordFilter) -> Erasure:
        """Erase records, and checkpoints that used them. `Selection()` takes damaged copies too."""
        drop_cache()
        try:
            erasure = self._erase(selection)
        except NoRoomError:
            erasure = self._erase_on_a_full_disk(selection)
        with suppress(OSError):
            self._forget_marker.touch(mode=0o600)
        if selection == RecordFilter():
            self.path.with_name("calibration.json").unlink(missing_ok=True)
            for damaged in self.database.set_aside_files():
                damaged.unlink(missing_ok=True)
            if not is_training():
                drop_personal_runs()
        elif (erased := {*erasure.records, *erasure.quoting}) and not is_training():
            drop_checkpoints(erased)
        return erasure


def _cap_bytes() -> int:
    megabytes = os.environ.get("BURNISH_FEEDBACK_MB") or str(DEFAULT_CAP_MB)
    if not megabytes.isdecimal() or int(megabytes) < 1:
        raise BurnishError(
            f"BURNISH_FEEDBACK_MB is {megabytes!r}. Set it to a whole number of megabytes, from 1."
        )
    return int(megabytes) * 1_000_000
