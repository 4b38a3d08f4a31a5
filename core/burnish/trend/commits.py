"""The commits that stand for each day, week or month."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

from burnish.system.git import git_fields

Period = Literal["day", "week", "month"]

_NUMBER_OF: dict[Period, Callable[[date], int]] = {
    "day": date.toordinal,
    "week": lambda day: (day.toordinal() - 1) // 7,  # Day 1 was a Monday.
    "month": lambda day: day.year * 12 + day.month,
}
_LAST_SECOND = 253_402_300_799
# Checking a signature would run the program that the repository's settings name.
LOG = ("log", "--first-parent", "--no-show-signature", "--no-color")


@dataclass(frozen=True)
class DatedCommit:
    """`time` is when it was committed, in seconds since 1970."""

    id: str
    time: int

    @property
    def day(self) -> date:
        """In UTC, so that everyone gets the same points."""
        return datetime.fromtimestamp(min(self.time, _LAST_SECOND), UTC).date()


def last_of_each(top: Path, head: str, period: Period, count: int) -> list[DatedCommit]:
    """The last commit of each of the `count` periods up to `head`'s, oldest first.

    A period with no commit has no point. Merged branches are not entered.
    """
    number_of = _NUMBER_OF[period]
    chosen: dict[int, DatedCommit] = {}
    newest = oldest = None
    for entry in git_fields(top, *LOG, "-z", "--format=%H %ct", head, "--"):
        name, _, time = entry.partition(" ")
        commit = DatedCommit(name, int(time or 0))
        number = number_of(commit.day)
        newest = number if newest is None else newest
        # A clock that was wrong may date a commit after its child, or years before it.
        if number > newest - count and (oldest is None or number < oldest):
            chosen[oldest := number] = commit
    return list(chosen.values())[::-1]
