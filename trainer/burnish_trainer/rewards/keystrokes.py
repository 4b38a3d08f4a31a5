"""Characters saved, and wrong characters shown, for a typist who knows the file.

The typist takes a suggestion's next line only if all of it matches, at the cost of one key, and
otherwise types on. All that is not taken was shown in vain.
"""

import re
from dataclasses import dataclass

# A line brings the line break and the indentation before it.
_LINE = re.compile(r"\s*[^\n]+")


@dataclass(frozen=True)
class Keystrokes:
    """What one suggestion did for the typist."""

    saved: int
    wrong: int


def keystrokes(suggestion: str, wanted: str) -> Keystrokes:
    """Offer a suggestion where the file goes on with `wanted`."""
    taken = keys = 0
    for line in _LINE.findall(suggestion):
        if not wanted.startswith(line, taken):
            break
        taken += len(line)
        keys += 1
    return Keystrokes(saved=taken - keys, wrong=len(suggestion) - taken)
