"""The typist, who takes what is shown only if all of it matches, at the cost of one key."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_WORD_OR_SIGNS = re.compile(r"\w+|[^\w\s]+")
_SHORT_WORD = 2


@dataclass(frozen=True)
class Turn:
    """The `text` that was shown at an offset. It has `wrong` characters unless it was right."""

    offset: int
    text: str
    saved: int
    wrong: int


def looks(text: str) -> list[int]:
    """The typist looks before each word or sign, after a word's first letter, and at line ends."""
    offsets = {line.end() for line in re.finditer(r"\S.*", text)}
    for found in _WORD_OR_SIGNS.finditer(text):
        offsets.add(found.start())
        if found[0].isidentifier() and len(found[0]) > _SHORT_WORD:
            offsets.add(found.start() + 1)
    return sorted(offsets)


def turns(text: str, offsets: Sequence[int], shown_at: Callable[[int], str]) -> Iterator[Turn]:
    """Type the text up to the last of the offsets. `shown_at` gives the ghost text at each.

    A wrong suggestion counts once, however long it stays while the typing agrees with it.
    """
    ahead = list(offsets)
    while ahead:
        offset, *ahead = ahead
        if not (shown := shown_at(offset)):
            continue
        if text.startswith(shown, offset):
            end = min(offsets[-1], offset + len(shown))
            ahead = [end] * (end > offset) + [later for later in ahead if later > end]
            yield Turn(offset, shown, max(0, _keys(text[offset:end]) - 1), 0)
        else:
            differs = next(at for at, it in enumerate(shown, offset) if it != text[at : at + 1])
            ahead = [later for later in ahead if later > differs]
            yield Turn(offset, shown, 0, _keys(shown))


def _keys(text: str) -> int:
    """The editor indents, so indentation is neither typed nor saved."""
    return len(re.sub(r"\n[ \t]+", "\n", text))
