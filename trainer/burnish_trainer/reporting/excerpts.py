"""The code around a task, cut to what a reader needs, with control characters spelled out."""

from burnish.prompt.context import Context
from burnish.wording import printable

GAP = "<here>"
_LINES_ABOVE = 24
_LINES_BELOW = 6
_MAX_CHARACTERS = 3000


def readable(text: str) -> str:
    """Text that keeps its lines and indentation, but cannot drive a terminal or reorder itself."""
    return "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))


def surroundings(context: Context) -> tuple[str, str]:
    """The text before and after the cursor."""
    above = context.prefix[-_MAX_CHARACTERS:].split("\n")[-_LINES_ABOVE:]
    below = context.suffix[:_MAX_CHARACTERS].split("\n")[: 1 + _LINES_BELOW]
    return readable("\n".join(above).lstrip("\n")), readable("\n".join(below).rstrip())


def own_lines(context: Context) -> tuple[str, str]:
    """The cursor's line, before and after it."""
    before, after = surroundings(context)
    return before.rpartition("\n")[2], after.partition("\n")[0]


def gap_lines(context: Context) -> list[str]:
    """The code with a mark where the completion goes."""
    return GAP.join(surroundings(context)).split("\n")


def filled_lines(context: Context, text: str) -> list[str]:
    """The lines that the completion makes."""
    return readable(text).join(own_lines(context)).split("\n") if text else ["(nothing)"]
