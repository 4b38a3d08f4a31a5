"""The kinds of edit that the user keeps refusing."""

import time

from burnish.feedback.record import NEXT_EDIT
from burnish.feedback.store import FeedbackStore

REFUSALS = 3
# Escape ends many a run of next edits that did its work.
REFUSALS_OF_NEXT_EDITS = 5
DAYS = 30
_SECONDS_A_DAY = 86_400

_SINCE_LAST_KEPT = """SELECT edit, count(*) FROM records AS refused
    WHERE edit IS NOT NULL AND time > :since AND outcome IN ('rejected', 'undone')
        AND NOT EXISTS (SELECT 1 FROM records WHERE edit = refused.edit AND time > refused.time
            AND outcome IN ('accepted', 'changed'))
    GROUP BY edit"""


def unwanted_kinds() -> frozenset[str]:
    """Those refused or undone several times in a row, lately. Keeping one brings its kind back."""
    with FeedbackStore() as store:
        if not store.path.exists():
            return frozenset()
        with store.database.transaction() as connection:
            since = time.time() - DAYS * _SECONDS_A_DAY
            counts = connection.execute(_SINCE_LAST_KEPT, {"since": since}).fetchall()
    return frozenset(
        kind
        for kind, count in counts
        if count >= (REFUSALS_OF_NEXT_EDITS if kind.startswith(NEXT_EDIT) else REFUSALS)
    )
