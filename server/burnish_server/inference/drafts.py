"""Guessing the next tokens from text that the model has already read: code repeats itself."""

from collections.abc import Sequence

_MAX_MATCH = 6
_MIN_MATCH = 3


def draft_from(tokens: Sequence[int], count: int) -> Sequence[int]:
    """What followed the latest and longest earlier appearance of the sequence's end."""
    last = len(tokens) - 1
    best, longest = 0, _MIN_MATCH - 1
    for index in range(last - 1, -1, -1) if count else ():
        size = 0
        while size < min(_MAX_MATCH, index + 1) and tokens[index - size] == tokens[last - size]:
            size += 1
        if size > longest:
            best, longest = index + 1, size
    return tokens[best : best + count] if best else ()
