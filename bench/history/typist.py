"""What the gate's typist makes of one hunk."""

import re
from dataclasses import dataclass, field

from burnish_trainer.evaluation.typist import looks, turns

# The editor indents, so indentation is neither typed nor saved.
_INDENTATION = re.compile(r"^[ \t]+", re.MULTILINE)


@dataclass
class Tally:
    """One hunk's counts. `misses` has each wrong suggestion, in its line: [typed, shown, meant]."""

    commit: str
    lines: int
    characters: int
    saved: int = 0
    wrong: int = 0
    shown: int = 0
    right: int = 0
    misses: list = field(default_factory=list)


def looks_in(hunk):
    return looks(hunk.added[: hunk.size])


def type_hunk(hunk, shown_at, on_verdict):
    """`shown_at` gives the ghost text at an offset, and `on_verdict` hears whether it was right."""
    tally = Tally(hunk.commit, hunk.lines, len(_INDENTATION.sub("", hunk.added[: hunk.size])))
    for turn in turns(hunk.added, looks_in(hunk), shown_at):
        tally.shown += 1
        tally.right += not turn.wrong
        tally.saved += turn.saved
        tally.wrong += turn.wrong
        if turn.wrong:
            line = hunk.added[: turn.offset].rpartition("\n")[2].lstrip()
            tally.misses.append([line, turn.text, hunk.added[turn.offset :].partition("\n")[0]])
        on_verdict(turn.offset, turn.text, not turn.wrong)
    return tally
