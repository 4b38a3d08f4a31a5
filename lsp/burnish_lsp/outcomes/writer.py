"""Records on their way to the store. One that cannot be written waits for the next attempt."""

from collections import deque
from collections.abc import Iterable
from threading import Lock

from burnish.feedback.database import DamagedStoreError
from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore

_MAX_WAITING = 200


class RecordWriter:
    """`put` never waits on the disk. `write` does, and may be called from any thread."""

    def __init__(self, store: FeedbackStore) -> None:
        self._store = store
        self._queue: deque[Record] = deque()
        self._waiting: dict[str, Record] = {}
        self._lock = Lock()

    def put(self, records: Iterable[Record]) -> None:
        """Queue records. A later one with the same id revises an earlier one."""
        self._queue.extend(records)

    def write(self) -> None:
        """Write all that is queued."""
        with self._lock:
            while self._queue:
                record = self._queue.popleft()
                self._waiting[record.id] = record
            try:
                self._save()
            except DamagedStoreError:
                self._save()  # into the empty store that has taken its place
                raise
            finally:
                self._store.close()
                self._drop_excess()

    def _save(self) -> None:
        if self._waiting:
            self._store.save(self._waiting.values())
            self._waiting.clear()

    def _drop_excess(self) -> None:
        by_worth = sorted(self._waiting.values(), key=lambda record: record.outcome != "unseen")
        for record in by_worth[:-_MAX_WAITING]:
            del self._waiting[record.id]
