"""One suggestion or edit, and what became of it."""

from dataclasses import dataclass
from typing import Literal

from burnish.prompt.context import Context, Piece, Window

Outcome = Literal[
    "accepted", "partial", "typed", "rejected", "undone", "unseen", "mined", "changed"
]

# How the kind of a next edit starts.
NEXT_EDIT = "next."


@dataclass(frozen=True)
class Record:
    """The texts have LF line ends, whatever the file has.

    `time` is in seconds since 1970. `taken` counts the characters that the user put in by
    accepting, as against typing them. `piece_sources` has, for each piece, the full paths of the
    files that it was taken from; it is empty where they are not known.

    `edit` is the kind of a fix, refactoring, rewrite or next edit, and None for ghost text. Such a
    record's cursor is where the edit's main part starts, in the file as the edit leaves it.
    """

    id: str
    time: float
    path: str
    prefix: str
    suffix: str
    suggestion: str
    outcome: Outcome
    kept: str | None
    model: str | None = None
    adapter: str | None = None
    confidence: float | None = None
    window: Window | None = None
    pieces: tuple[Piece, ...] = ()
    taken: int | None = None
    piece_sources: tuple[tuple[str, ...], ...] = ()
    edit: str | None = None

    @property
    def context(self) -> Context:
        """What the model was asked."""
        return Context(self.path, self.prefix, self.suffix, self.pieces, self.window)
