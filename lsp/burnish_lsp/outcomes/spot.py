"""The place of a suggestion in a document, followed from one change to the next."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from burnish_lsp.outcomes.change import TextChange, is_one_key

# What a formatter adds and takes away without changing the code.
_LAYOUT = r"[\s\\,()]"
_MAX_SOUGHT = 2000

Move = Literal["elsewhere", "edited", "formatted", "strayed", "deleted", "lost"]


@dataclass(frozen=True)
class Spot:
    """`document[start:end]` is `lead`, the line up to the cursor, then `text`, written there since.

    While the user has backed over the cursor that does not hold, and `text` is the last that did.
    """

    start: int
    end: int
    lead: str
    text: str = ""

    @classmethod
    def after(cls, prefix: str) -> "Spot":
        """The empty spot at the end of a prefix."""
        start = prefix.rfind("\n") + 1
        return cls(start, len(prefix), prefix[start:])

    def shortened(self, length: int) -> "Spot":
        """The spot with only the start of its text."""
        end = min(self.end, self.start + len(self.lead) + length)
        return replace(self, end=end, text=self.text[:length])


def follow_nearby(spot: Spot, change: TextChange) -> tuple[Move, Spot] | None:
    """Where the spot is after a change wholly inside it or to one side. None for any other."""
    if change.is_within(spot.start, spot.end):
        return None if _is_reformatting(spot, change) else _edited(spot, change)
    if change.head >= spot.end:
        return "elsewhere", spot
    if change.spares_from(spot.start):
        start, end = spot.start + change.growth, spot.end + change.growth
        return "elsewhere", Spot(start, end, spot.lead, spot.text)
    return None


def search(spot: Spot, change: TextChange) -> tuple[Move, Spot]:
    """Where the spot is after a change that reaches across it, going by the code that it held."""
    old = change.before[spot.start : spot.end]
    if old != spot.lead + spot.text or len(old) > _MAX_SOUGHT:
        return "lost", spot
    begin, stop = change.lines_now(spot.start, spot.end)
    if change.after.startswith(old, begin) and begin < stop:
        return "elsewhere", replace(spot, start=begin, end=begin + len(old))
    if not spot.text.strip():
        return "lost", spot
    if found := _reformatted(spot, change.after, begin, stop):
        return "formatted", found
    if change.after.count(old) == 1 == change.before.count(old):  # the line was moved
        start = change.after.index(old)
        return "elsewhere", replace(spot, start=start, end=start + len(old))
    if not change.inserted.strip() and change.removed.count("\n") <= old.count("\n") + 1:
        return "deleted", replace(spot, text="")
    return "lost", spot


def _edited(spot: Spot, change: TextChange) -> tuple[Move, Spot]:
    end = spot.end + change.growth
    now = change.after[spot.start : end]
    same_lead = now.startswith(spot.lead)
    if spot.text.strip() and now.endswith(spot.lead[-1:] + spot.text):
        lead = now[: -len(spot.text)]
        added = lead[len(spot.lead) :]
        if not same_lead or "\n" in added or not lead.strip():
            # The line was indented, changed to the left, or pushed down by a new one.
            lead = lead[lead.rfind("\n") + 1 :]
            return "elsewhere", Spot(end - len(spot.text) - len(lead), end, lead, spot.text)
    if same_lead:
        return "edited", Spot(spot.start, end, spot.lead, now[len(spot.lead) :])
    return "strayed", replace(spot, end=end)


def _is_reformatting(spot: Spot, change: TextChange) -> bool:
    if not spot.text.strip() or not change.removed or not change.inserted:
        return False
    return not is_one_key(change.removed) and _code(change.removed) == _code(change.inserted)


def _code(text: str) -> str:
    return re.sub(_LAYOUT, "", text).replace("'", '"')


def _reformatted(spot: Spot, document: str, begin: int, stop: int) -> Spot | None:
    """The same code on as many lines, in other spacing or quotes. A wrapped line is not found."""
    gap = r"[ \t]*"
    lead, text = (
        gap.join(map(_any_spelling, re.sub(r"[ \t]", "", part))) for part in (spot.lead, spot.text)
    )
    between = "" if spot.text[0] in " \t" else gap
    pattern = re.compile(rf"^({gap}{lead}{between})({gap}{text})", re.MULTILINE)
    found = pattern.search(document, begin, stop)
    return Spot(*found.span(), found[1], found[2]) if found else None


def _any_spelling(character: str) -> str:
    return "['\"]" if character in "'\"" else re.escape(character)
