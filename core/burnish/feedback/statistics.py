"""Acceptance and characters saved, day by day, for the editor's charts."""

import time
from dataclasses import dataclass

from burnish.feedback.store import FeedbackStore

_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Day:
    """The suggestions that one adapter (None: the base model) showed on one local date.

    `accepted` counts those taken whole or in part. `characters_saved` counts the accepted
    characters that were kept, less one key for each suggestion.
    """

    date: str
    adapter: str | None
    shown: int
    accepted: int
    characters_saved: int


def daily(days: int = 90) -> list[Day]:
    """The recent days that had suggestions, in order. A day has a row for each adapter used."""
    with FeedbackStore() as store, store.database.transaction() as connection:
        rows = connection.execute(
            """SELECT date(time, 'unixepoch', 'localtime') AS day, adapter, count(*),
                sum(outcome IN ('accepted', 'partial')), sum(saved)
            FROM records WHERE outcome NOT IN ('unseen', 'mined') AND edit IS NULL AND time >= ?
            GROUP BY day, adapter ORDER BY min(time)""",
            (time.time() - days * _SECONDS_A_DAY,),
        )
        return [Day(*row) for row in rows]
