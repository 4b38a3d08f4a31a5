"""The right name for one that was mistyped."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_COMPARED = 200


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known name most like this one, whatever its case, if any is alike enough."""
    lowered = {each.lower(): each for each in known}
    matches = get_close_matches(name[:_MAX_COMPARED].lower(), lowered, 1, likeness)
    return lowered[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question to put after a sentence, with its leading space; empty if no name is near."""
    return f" Did you mean {match!r}?" if (match := nearest(name, known)) else ""
