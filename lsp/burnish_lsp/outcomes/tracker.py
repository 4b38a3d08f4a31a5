"""Every suggestion being watched in one document. It reads no clock and writes no file."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.feedback.record import Record
from burnish_lsp.outcomes.change import TextChange
from burnish_lsp.outcomes.watch import Watch, accept, advance, begin, dismiss, verdict

FOLLOW_FOR = 600.0
# Escape sends nothing, so a suggestion left alone this long is reported as it stands.
IGNORED_AFTER = 10.0
# Each watch holds a copy of the file.
MAX_WATCHES = 32


class OutcomeTracker:
    """Events go in with their times; `news` gives the records that are new or have changed."""

    def __init__(self) -> None:
        self.path = ""
        self._text = ""
        self._watches: list[Watch] = []
        self._told: dict[str, Record] = {}
        self._ended: list[Watch] = []
        self._active_at = 0.0

    def offered(self, records: Sequence[Record], now: float) -> None:
        """A suggestion and its alternatives were sent. A repeat makes no second record.

        A record with no suggestion is a silence. A line keeps the first that the user wrote at.
        """
        record = records[0]
        self.path = record.path
        self._become(record.prefix + record.suffix, now)
        self._active_at = now
        self._end([w for w in self._silences_on_line_of(record) if w.outcome == "unseen"])
        if not record.suggestion:
            if not self._silences_on_line_of(record):
                self._add(begin(records, now))
            return
        twin = next((w for w in self._watches if _is_twin(w, record)), None)
        self._watches = [dismiss(watch, now) for watch in self._watches if watch is not twin]
        if twin is None:
            watch = begin(records, now)
        else:
            shown_at = twin.shown_at if twin.showing else now
            choices = twin.choices | {choice.id: choice for choice in records}
            watch = replace(twin, showing=True, shown_at=shown_at, choices=choices)
        self._add(watch)

    def changed(self, before: str, after: str, now: float) -> None:
        """The document changed."""
        self._become(before, now)
        self._become(after, now)
        self._active_at = now

    def accepted(self, id_: str) -> None:
        """The editor ran the command of the suggestion with this id, which may be unknown here."""
        self._watches = [accept(w, id_) if id_ in w.choices else w for w in self._watches]

    def left(self, now: float) -> None:
        """The cursor moved away."""
        self._watches = [dismiss(watch, now) for watch in self._watches]

    def closed(self, now: float) -> None:
        """The document was closed: every record is final."""
        self.left(now)
        self._ended += self._watches
        self._watches = []

    def news(self, now: float, *, everything: bool = False) -> list[Record]:
        """The records that changed since last told; with `everything`, undecided ones too."""
        self._end([w for w in self._watches if not w.showing and now >= w.shown_at + FOLLOW_FOR])
        ended, self._ended = self._ended, []
        patient = not everything and now < self._active_at + IGNORED_AFTER
        records = []
        for watch in ended + [w for w in self._watches if not (patient and w.is_undecided)]:
            record = verdict(dismiss(watch, now))
            if watch.is_silent and record.kept is None and record.id not in self._told:
                continue
            if self._told.get(record.id) != record:
                self._told[record.id] = record
                records.append(record)
        for watch in ended:
            self._told.pop(watch.offer.id, None)
        return records

    def wake_at(self, now: float) -> float | None:
        """When time alone will next bring news or free a watch. None if it never will."""
        times = [watch.shown_at + FOLLOW_FOR for watch in self._watches if not watch.showing]
        if any(watch.showing or watch.is_undecided for watch in self._watches):
            times.append(self._active_at + IGNORED_AFTER)
        return min((time for time in times if time > now), default=None)

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to follow and nothing to tell."""
        return not self._watches and not self._ended

    def _add(self, watch: Watch) -> None:
        if len(self._watches) >= MAX_WATCHES:
            self._end([min(self._watches, key=lambda w: (w.outcome != "unseen", w.shown_at))])
        self._watches.append(watch)

    def _end(self, watches: list[Watch]) -> None:
        self._ended += watches
        self._watches = [w for w in self._watches if not any(w is ended for ended in watches)]

    def _silences_on_line_of(self, record: Record) -> list[Watch]:
        start = record.prefix.rfind("\n") + 1
        return [
            w for w in self._watches if w.is_silent and not w.finished and w.spot.start == start
        ]

    def _become(self, text: str, now: float) -> None:
        change, self._text = TextChange(self._text, text), text
        if not self._watches or change.before == text:
            return
        watches = [advance(w, change, now, pasted=change.is_bulk) for w in self._watches]
        if change.is_bulk and any(
            new.taken > old.taken for old, new in zip(self._watches, watches, strict=True)
        ):
            # A suggestion of several lines went in: to the others, that is the user's writing.
            watches = [advance(w, change, now, pasted=False) for w in self._watches]
        self._watches = watches


def _is_twin(watch: Watch, record: Record) -> bool:
    offer = watch.offer
    return (
        not watch.finished
        and not watch.spot.text
        and (offer.suggestion, offer.model, offer.adapter, offer.prefix, offer.suffix)
        == (record.suggestion, record.model, record.adapter, record.prefix, record.suffix)
    )
