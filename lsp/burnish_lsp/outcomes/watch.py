"""One suggestion's state, and each event as a function from a state to the next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from burnish.feedback.record import Outcome, Record
from burnish.prompt.place import Place, place_at
from burnish.prompt.stop import cut_at
from burnish_lsp.outcomes.change import TextChange, is_one_key
from burnish_lsp.outcomes.course import is_taking, progress, unindented
from burnish_lsp.outcomes.spot import Move, Spot, follow_nearby, search

SEEN_AFTER = 0.75
_MAX_KEPT = 4000
_TAKEN = ("accepted", "partial")


@dataclass(frozen=True)
class Watch:
    """`showing` is true while the ghost text may be on the screen, so the outcome may yet change.

    `taken` counts the characters put in by accept keys, and `floor` is the progress before the
    first of them. A `finished` watch has no place in the document any more. `choices` holds what
    the editor may accept here, by id; `offer` becomes the one that it does, under the first id.

    An `offer` with no suggestion is a place where the model was silent. It is never `showing`.
    """

    offer: Record
    place: Place
    spot: Spot
    shown_at: float
    choices: dict[str, Record]
    outcome: Outcome = "unseen"
    showing: bool = True
    taken: int = 0
    floor: int = 0
    finished: bool = False

    @property
    def is_open(self) -> bool:
        """Whether one key could still put the suggestion in: Tab, or Redo."""
        return self.showing or self.outcome == "undone"

    @property
    def is_silent(self) -> bool:
        """Whether the model was asked here and offered nothing."""
        return not self.offer.suggestion

    @property
    def is_undecided(self) -> bool:
        """Whether the next key is likely to change the verdict."""
        if self.is_silent:
            return not self.finished and "\n" not in self.spot.text
        return self.showing and self.outcome == "unseen"


def begin(offers: Sequence[Record], now: float) -> Watch:
    """Suggestions for one place have been sent to the editor, which shows the first."""
    offer = offers[0]
    place = place_at(offer.prefix, offer.suffix)
    choices = {o.id: o for o in offers if o.suggestion}
    return Watch(offer, place, Spot.after(offer.prefix), now, choices, showing=bool(choices))


def dismiss(watch: Watch, now: float) -> Watch:
    """The user went on without it. That is a rejection if they had the time to read it."""
    if not watch.showing:
        return watch
    turned_down = watch.outcome == "unseen" and now - watch.shown_at >= SEEN_AFTER
    return replace(watch, showing=False, outcome="rejected" if turned_down else watch.outcome)


def accept(watch: Watch, id_: str) -> Watch:
    """The editor says that the suggestion was accepted, before the change or after it."""
    watch = _choosing(watch, watch.choices[id_])
    if watch.outcome == "accepted":
        return watch
    length = len(watch.offer.suggestion)
    if not watch.finished and watch.showing and watch.spot.text != watch.offer.suggestion:
        return replace(watch, outcome="accepted")  # its characters are counted when they come
    taken = 1 if watch.outcome == "typed" else length - watch.floor
    return replace(watch, outcome="accepted", showing=False, taken=watch.taken or taken)


def advance(watch: Watch, change: TextChange, now: float, *, pasted: bool) -> Watch:
    """The document changed. `pasted` says that a bulk change was not an accepted suggestion."""
    if watch.finished:
        return watch
    move, spot = follow_nearby(watch.spot, change) or _search(watch, change)
    moved = replace(watch, spot=spot)
    if watch.is_silent:
        return _write(watch, moved, move, pasted=pasted)
    if move == "edited":
        return _edit(watch, moved, change, now, pasted=pasted)
    if move == "deleted":
        gone = dismiss(replace(moved, finished=True), now)
        return replace(gone, outcome="undone", taken=0) if watch.outcome in _TAKEN else gone
    moved = replace(moved, finished=True) if move == "lost" else moved
    if pasted or move == "formatted":
        return replace(moved, showing=False) if watch.showing else moved
    return dismiss(moved, now)


def verdict(watch: Watch) -> Record:
    """The record as it stands."""
    if watch.outcome == "unseen":
        return replace(watch.offer, outcome="unseen", kept=None)
    if watch.is_silent:
        return replace(watch.offer, outcome="mined", kept=kept(watch))
    outcome, text = watch.outcome, kept(watch)
    if outcome in ("rejected", "undone") and text.startswith(watch.offer.suggestion):
        outcome = "typed"  # after a slip of the finger, or second thoughts
    return replace(watch.offer, outcome=outcome, kept=text, taken=watch.taken)


def kept(watch: Watch) -> str:
    """The text at the place, cut as a sample is, and indented as it was when offered."""
    was, now = (_indentation(lead) for lead in (watch.place.before, watch.spot.lead))
    text = watch.spot.text[:_MAX_KEPT].replace("\n" + now, "\n" + was)
    text = cut_at(watch.place, text).text
    return text if watch.place.quote or text == watch.offer.suggestion else text.rstrip()


def _search(watch: Watch, change: TextChange) -> tuple[Move, Spot]:
    # What was written after the kept text is no longer this suggestion's concern.
    length = len(cut_at(watch.place, watch.spot.text[:_MAX_KEPT]).text)
    return search(watch.spot.shortened(length), change)


def _write(old: Watch, new: Watch, move: Move, *, pasted: bool) -> Watch:
    """At a silent place, only the user's own writing on that line makes a record."""
    if move in ("edited", "strayed") and pasted and (move == "strayed" or kept(new) != kept(old)):
        # A line that a paste goes on with was not written by hand. A finished line stands.
        return replace(old, finished=True, outcome="unseen" if old.is_undecided else old.outcome)
    if move == "edited":
        is_written = new.spot.text.partition("\n")[0].strip() and kept(new).strip()
        return replace(new, outcome="mined" if is_written else "unseen")
    outcome = "unseen" if move in ("strayed", "deleted") else new.outcome
    return replace(new, outcome=outcome, finished=move in ("deleted", "lost"))


def _edit(old: Watch, new: Watch, change: TextChange, now: float, *, pasted: bool) -> Watch:
    if old.showing and not is_one_key(change.inserted):
        new = _choosing(new, _likeliest_choice(new))
    suggestion = new.offer.suggestion
    limit = 2 * len(suggestion) + 200
    before, after = old.spot.text[:limit], new.spot.text[:limit]
    if before == after:
        return new
    was, reached = progress(suggestion, before), progress(suggestion, after)
    if old.is_open and was is not None and reached is not None and reached > was:
        return _come_along(new, change, was, reached)
    if reached is not None and _is_taken_back(old, change, reached):
        return replace(new, outcome="undone", showing=False, taken=0)
    if pasted and (old.showing or kept(new) != kept(old)):
        return replace(new if old.outcome == "unseen" else old, showing=False, finished=True)
    return new if reached is not None else dismiss(new, now)


def _is_taken_back(watch: Watch, change: TextChange, reached: int) -> bool:
    # More lines than the suggestion had go at one stroke when the file is reverted.
    wiped = change.removed.strip().count("\n") > watch.offer.suggestion.count("\n")
    return watch.outcome in _TAKEN and reached <= watch.floor and not wiped


def _come_along(watch: Watch, change: TextChange, was: int, reached: int) -> Watch:
    suggestion = watch.offer.suggestion
    complete = reached == len(unindented(suggestion))
    if is_taking(suggestion, change.inserted, reached):
        return replace(
            watch,
            outcome="accepted" if complete else "partial",
            showing=not complete,
            taken=min(watch.taken + len(change.inserted), len(suggestion)),
            floor=watch.floor if watch.taken else was,
        )
    if not complete:
        return watch
    if watch.outcome in _TAKEN:
        return replace(watch, showing=False)
    return replace(watch, outcome="typed", showing=False, floor=was)


def _likeliest_choice(watch: Watch) -> Record:
    text = watch.spot.text
    return max(
        [watch.offer, *watch.choices.values()],
        key=lambda choice: (choice.suggestion == text, choice.suggestion.startswith(text)),
    )


def _choosing(watch: Watch, choice: Record) -> Watch:
    offer = replace(watch.offer, suggestion=choice.suggestion, confidence=choice.confidence)
    return replace(watch, offer=offer)


def _indentation(line: str) -> str:
    return re.split(r"[^ \t]", line, maxsplit=1)[0]
