"""Where the trackers meet the clock, the event loop and the disk."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.errors import BurnishError
from burnish.feedback.record import Record
from burnish.project.privacy import Exclusions, may_record
from burnish_lsp.outcomes.tracker import OutcomeTracker

if TYPE_CHECKING:
    from burnish.feedback.store import FeedbackStore
    from burnish_lsp.outcomes.writer import RecordWriter

# A burst of keys makes one write.
_WRITE_DELAY = 0.25
# Masking a whole file would slow the next of several edits. A refusal counts at once.
_EDIT_DELAY = 1.0


class Recorder:
    """Call it on the event loop, with LF texts. No method raises; the first fault is told once."""

    def __init__(
        self,
        warn: Callable[[str], None],
        exclusions: Callable[[], Exclusions] = Exclusions,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._warn = warn
        self._exclusions = exclusions
        self._clock = clock
        self._trackers: dict[str, OutcomeTracker] = {}
        self._decided: dict[str, Record] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._warned = False

    @property
    def is_paused(self) -> bool:
        """Whether the user has paused recording."""
        with self._guard():
            return self._store.paused
        return True

    def offered(self, uri: str, record: Record, *alternatives: Record) -> None:
        """A suggestion was sent. `record.prefix + record.suffix` is the document.

        A place has one record: if the user takes an alternative, it holds that text instead. A
        record with no suggestion marks a silence, and is stored only if the user writes there.
        """
        with self._guard():
            if not self._store.paused:
                tracker = self._trackers.setdefault(uri, OutcomeTracker())
                tracker.offered([record, *alternatives], self._clock())
                self._wake_in(_WRITE_DELAY)

    def put(self, record: Record) -> None:
        """A record whose verdict was reached elsewhere. One with the same id revises it."""
        with self._guard():
            self._wake_in(_EDIT_DELAY if record.kept else 0)
            self._decided[record.id] = record

    def changed(self, uri: str, before: str, after: str) -> None:
        """The document changed."""
        with self._guard():
            if uri in self._trackers and self._store.paused:
                self._tell(uri, lambda tracker: tracker.closed(self._clock()))
        self._tell(uri, lambda tracker: tracker.changed(before, after, self._clock()))

    def accepted(self, id_: str) -> None:
        """The editor ran a suggestion's command."""
        for uri in self._trackers:
            self._tell(uri, lambda tracker: tracker.accepted(id_), delay=0)

    def left(self, uri: str) -> None:
        """The cursor moved away from the suggestion."""
        self._tell(uri, lambda tracker: tracker.left(self._clock()))

    def saved(self, uri: str) -> None:
        """The document was saved. Its places are followed on, as a save may be automatic."""
        self._tell(uri, lambda _: None, delay=0)

    def closed(self, uri: str) -> None:
        """The document was closed."""
        self._tell(uri, lambda tracker: tracker.closed(self._clock()), delay=0)

    def flush(self) -> None:
        """Write every record as it stands, and wait for the disk. Needs no running loop."""
        with self._guard():
            if self._trackers or self._decided or "_writer" in vars(self):
                self._collect(everything=True)
                self._writer.write()

    @cached_property
    def _store(self) -> "FeedbackStore":
        from burnish.feedback.store import FeedbackStore  # not needed for the first diagnostics

        return FeedbackStore()

    @cached_property
    def _writer(self) -> "RecordWriter":
        from burnish_lsp.outcomes.writer import RecordWriter

        return RecordWriter(self._store)

    def _tell(
        self, uri: str, event: Callable[[OutcomeTracker], None], delay: float = _WRITE_DELAY
    ) -> None:
        if tracker := self._trackers.get(uri):
            with self._guard():
                event(tracker)
                self._wake_in(delay)

    def _wake_in(self, delay: float) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:  # the server is ending, and `flush` follows
            return
        if self._timer is not None:
            if self._timer.when() <= loop.time() + delay:
                return
            self._timer.cancel()
        self._timer = loop.call_later(delay, self._wake)

    def _wake(self) -> None:
        self._timer = None
        with self._guard():
            now = self._clock()
            if self._collect(everything=False):
                writing = asyncio.get_running_loop().run_in_executor(None, self._writer.write)
                writing.add_done_callback(self._written)
            if times := [t for tracker in self._trackers.values() if (t := tracker.wake_at(now))]:
                self._wake_in(min(times) - now)

    def _collect(self, *, everything: bool) -> bool:
        if self._store.paused:
            self._trackers.clear()
            self._decided.clear()
        now = self._clock()
        allows = cache(partial(_allows, self._exclusions()))
        followed = {uri: t for uri, t in self._trackers.items() if allows(t.path)}
        found = (r for t in followed.values() for r in t.news(now, everything=everything))
        news = [_with_allowed_pieces(record, allows) for record in found]
        news += [record for record in self._decided.values() if allows(record.path)]
        self._decided.clear()
        self._trackers = {uri: t for uri, t in followed.items() if not t.is_empty}
        self._writer.put(news)
        return bool(news)

    def _written(self, writing: asyncio.Future[None]) -> None:
        with self._guard():
            if not writing.cancelled():
                writing.result()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # no fault in recording may cost the user a suggestion
            if not isinstance(error, BurnishError):
                logging.getLogger(__name__).exception("recording failed")
            if not self._warned:
                self._warned = True
                self._warn(f"Burnish had trouble recording feedback: {error}")


def _allows(exclusions: Exclusions, name: str) -> bool:
    """A buffer with no file goes by its URI."""
    return may_record(Path(name) if Path(name).is_absolute() else None, exclusions)


def _with_allowed_pieces(record: Record, allows: Callable[[str], bool]) -> Record:
    pairs = list(zip(record.pieces, record.piece_sources, strict=False))
    kept = [(piece, files) for piece, files in pairs if all(map(allows, files))]
    if kept == pairs:
        return record
    pieces, sources = tuple(piece for piece, _ in kept), tuple(files for _, files in kept)
    return replace(record, pieces=pieces, piece_sources=sources)
