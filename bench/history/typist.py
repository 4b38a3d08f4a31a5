"""The typist, who takes what is shown only if all of it matches, at the cost of one key."""

import re
from dataclasses import dataclass, field

_WORD_OR_SIGNS = re.compile(r"\w+|[^\w\s]+")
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


def looks(hunk):
    """The typist looks before each word or sign, after a word's first letter, and at line ends."""
    text, offsets = hunk.added[: hunk.size], set()
    for found in _WORD_OR_SIGNS.finditer(text):
        offsets.add(found.start())
        if found[0].isidentifier() and len(found[0]) > 2:
            offsets.add(found.start() + 1)
    return sorted(offsets | {line.end() for line in re.finditer(r"\S.*", text)})


def type_hunk(hunk, shown_at, on_verdict):
    """`shown_at` gives the ghost text at an offset, and `on_verdict` hears whether it was right.

    A wrong suggestion counts once, however long it stays while the typing agrees with it.
    """
    tally = Tally(hunk.commit, hunk.lines, len(_INDENTATION.sub("", hunk.added[: hunk.size])))
    ahead = looks(hunk)
    while ahead:
        offset, *ahead = ahead
        if not (text := shown_at(offset)):
            continue
        meant = hunk.added[offset:]
        tally.shown += 1
        if is_right := meant.startswith(text):
            end = min(hunk.size, offset + len(text))
            tally.right += 1
            tally.saved += max(0, _keys(hunk.added[offset:end]) - 1)
            ahead = [end] * (end > offset) + [later for later in ahead if later > end]
        else:
            agreed = next(n for n in range(len(text)) if text[n] != meant[n : n + 1])
            tally.wrong += _keys(text)
            line = hunk.added[:offset].rpartition("\n")[2].lstrip()
            tally.misses.append([line, text, meant.partition("\n")[0]])
            ahead = [later for later in ahead if later > offset + agreed]
        on_verdict(offset, text, is_right)
    return tally


def _keys(text):
    return len(re.sub(r"\n[ \t]+", "\n", text))
