"""Pairs the findings after a change with those before it, to tell what it added and fixed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from burnish.project.change import AddedSuppression, FileChange
from burnish.project.spots import Side, Spot
from burnish.quality.model.finding import Finding

# A finding is clearly worse once it weighs this many times what it did.
CLEARLY_WORSE = 1.25
# How alike, of 100, code must stay for its finding to count as the one that was there.
_EDITED_IN_PLACE = 70
_MOVED_AND_EDITED = 85
_SAME_FUNCTION = 60
_MAX_CANDIDATES = 200
_FIGURES = re.compile(r"\d[\d,.]*")

Sides = tuple[Side | None, Side | None]
_Keyed = dict[int, tuple[Hashable, Hashable, Hashable]]


class _Pairing:
    """Each pass pairs some of what the earlier ones left, so the surest evidence counts first."""

    def __init__(self) -> None:
        self.origins: dict[Spot, Spot] = {}
        self.taken: set[Spot] = set()

    def pair(
        self,
        spots: tuple[Iterable[Spot], Iterable[Spot]],
        key: Callable[[Spot], Hashable],
        accepts: Callable[[Spot, Spot], bool] = lambda old, new: True,
        old_key: Callable[[Spot], Hashable] | None = None,
    ) -> None:
        free: dict[Hashable, list[Spot]] = defaultdict(list)
        for old in spots[0]:
            if old not in self.taken:
                free[old.finding.rule, (old_key or key)(old)].append(old)
        for new in spots[1]:
            near = [] if new in self.origins else free[new.finding.rule, key(new)]
            if twin := next((it for it in near[:_MAX_CANDIDATES] if accepts(it, new)), None):
                near.remove(twin)
                self.origins[new] = twin
                self.taken.add(twin)

    def in_place(self, before: Side, after: Side) -> None:
        """On a line that was kept, in the same function, or in the same edited block."""
        spots = before.spots, after.spots
        if not all(spots):
            return
        old_places, places = _places(before.rows, after.rows)
        self.pair(spots, lambda it: (it.function, it.code, it.body))
        for accepts in (_is_same_code, _is_edited):
            self.pair(spots, lambda it: places[it.row], accepts, lambda it: old_places[it.row])
        kept = [it for it in after.spots if places[it.row][0] == "equal"]
        self.pair(
            (spots[0], kept), lambda it: places[it.row], old_key=lambda it: old_places[it.row]
        )
        self.pair(spots, lambda it: it.function, _is_same_complaint)

    def anywhere(self, spots: tuple[list[Spot], list[Spot]]) -> None:
        """Code that moved, to any file."""
        self.pair(spots, lambda it: it.code)
        self.pair(spots, lambda it: bool(it.body), _is_moved)


def compare(files: Sequence[Sides]) -> list[FileChange]:
    """What became of each file's findings, given its sides before and after."""
    pairing = _Pairing()
    for before, after in files:
        if before and after:
            pairing.in_place(before, after)
    old, new = [pair[0] for pair in files], [pair[1] for pair in files]
    pairing.anywhere((_spots(*old), _spots(*new)))
    suppressions = _new_suppressions(_keyed(old), _keyed(new))
    return [
        FileChange(
            before.scored if before else None,
            after.scored if after else None,
            _added(before, after, pairing),
            _worsened(before, after, pairing),
            _fixed(before, after, pairing),
            _named_suppressions(after, pairing, suppressions),
        )
        for before, after in files
    ]


def _spots(*sides: Side | None) -> list[Spot]:
    return [spot for side in sides if side for spot in side.spots]


def _places(old_rows: list[str], rows: list[str]) -> tuple[list[tuple[str, int]], ...]:
    """For each row of each side, a name that it shares with its counterparts on the other."""
    old_places: list[tuple[str, int]] = []
    places: list[tuple[str, int]] = []
    for tag, old, old_end, new, new_end in SequenceMatcher(None, old_rows, rows).get_opcodes():
        step = tag == "equal"
        old_places += ((tag, old + offset * step) for offset in range(old_end - old))
        places += ((tag, old + offset * step) for offset in range(new_end - new))
    return old_places, places


def _is_same_code(old: Spot, new: Spot) -> bool:
    return old.code == new.code


def _is_edited(old: Spot, new: Spot) -> bool:
    return fuzz.ratio(old.code, new.code) >= _EDITED_IN_PLACE


def _is_same_complaint(old: Spot, new: Spot) -> bool:
    """Of a whole function, or in the same words. Top-level code is too wide for the first."""
    words = {_FIGURES.sub("", it.finding.message) for it in (old, new)}
    return bool(old.body and new.body) or len(words) == 1


def _is_moved(old: Spot, new: Spot) -> bool:
    if new.body:
        return fuzz.ratio(old.body, new.body) >= _SAME_FUNCTION
    return fuzz.ratio(old.code, new.code) >= _MOVED_AND_EDITED


def _shown(side: Side | None) -> list[Spot]:
    return [spot for spot in _spots(side) if not spot.is_hidden]


def _is_layout(spot: Spot, before: Side | None, after: Side | None) -> bool:
    """Wrapping lines can take a function over a limit on lines, and makes it no worse."""
    if not (before and after and spot.code and spot.finding.dimension == "maintainability"):
        return False
    if before.rows == after.rows or "".join(before.rows) != "".join(after.rows):
        return False
    return after.syntax is not None and after.syntax == before.syntax


def _added(before: Side | None, after: Side | None, pairing: _Pairing) -> list[Finding]:
    alone = [it for it in _shown(after) if it not in pairing.origins]
    if before and after and before.scored.report.error:
        # The findings of a file that did not parse are not known, so its old lines get the doubt.
        old_rows = set(before.rows)
        alone = [it for it in alone if after.rows[it.row] not in old_rows]
    return [it.finding for it in alone if not _is_layout(it, before, after)]


def _worsened(before: Side | None, after: Side | None, pairing: _Pairing) -> dict[Finding, Finding]:
    return {
        spot.finding: old.finding
        for spot in _shown(after)
        if (old := pairing.origins.get(spot))
        and spot.finding.weight >= CLEARLY_WORSE * old.finding.weight
        and not _is_layout(spot, before, after)
    }


def _fixed(before: Side | None, after: Side | None, pairing: _Pairing) -> list[Finding]:
    """Breaking a file fixes nothing in it."""
    if after and after.scored.report.error:
        return []
    return [it.finding for it in _shown(before) if it not in pairing.taken]


def _keyed(sides: Sequence[Side | None]) -> _Keyed:
    """Each suppression's id, and what it may share with a counterpart: the surest first."""
    return {
        id(it): ((file, it.text, side.code_at(it)), (it.text, side.code_at(it)), (file, it.text))
        for file, side in enumerate(sides)
        if side
        for it in side.suppressions
    }


def _new_suppressions(old: _Keyed, new: _Keyed) -> set[int]:
    """The ids of those with no counterpart: beside the same code anywhere, or in the same file."""
    for rank in range(3):
        old, new = _without_twins(old, new, rank), _without_twins(new, old, rank)
    return set(new)


def _without_twins(own: _Keyed, others: _Keyed, rank: int) -> _Keyed:
    counts = Counter(keys[rank] for keys in others.values())
    return {name: keys for name, keys in own.items() if not _take(counts, keys[rank])}


def _take(counts: Counter[Hashable], key: Hashable) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def _named_suppressions(
    after: Side | None, pairing: _Pairing, new: set[int]
) -> list[AddedSuppression]:
    newly_hidden = {
        spot.finding
        for spot in _spots(after)
        if spot.is_hidden and not ((old := pairing.origins.get(spot)) and old.is_hidden)
    }
    listed = after.suppressions if after else []
    return [it for it in listed if id(it) in new or not newly_hidden.isdisjoint(it.hides)]
