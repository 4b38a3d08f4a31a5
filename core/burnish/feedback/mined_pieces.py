"""The pieces that the editor would have put in a mined line's prompt.

A commit is taken to be written file by file, from the top down. So no piece holds a later line.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from burnish.context.excerpts import MAX_CHARACTERS, Excerpt
from burnish.context.latest_edits import additions, changed_lines, edits_since
from burnish.context.pieces import first_of_each
from burnish.feedback.record import Record
from burnish.prompt.context import Context

_MAX_ADDITIONS = 2


@dataclass(frozen=True)
class Revision:
    """A file's text before a commit and after it.

    If it `is_moved` or copied, the old text is not quoted: its file may be an excluded one.
    """

    file: Path
    old: str
    new: str
    is_moved: bool

    @cached_property
    def changes(self) -> list[tuple[range, range]]:
        """The lines that went and came in each hunk. None in a file too large to compare."""
        is_large = max(len(self.old), len(self.new)) > MAX_CHARACTERS
        return [] if is_large else list(changed_lines(self.old, self.new))

    @cached_property
    def added(self) -> list[Excerpt]:
        """Its pieces for the files that are written after it."""
        found = additions(self.old, self.new, self.file) if self.changes else iter(())
        return list(islice(found, _MAX_ADDITIONS))


def piece_adder(revision: Revision, earlier: Sequence[Revision]) -> Callable[[Record], Record]:
    """Gives a record of the revision its pieces. `earlier` are the commit's files before it."""

    @cache
    def excerpts(gone: range, added: range) -> tuple[Excerpt, ...]:
        above = "".join(f"{line}\n" for line in revision.new.split("\n")[: added.start])
        below = "".join(f"\n{line}" for line in revision.old.split("\n")[gone.stop :])
        own = edits_since(revision.old, Context("", above, below), revision.file)
        others = (it for other in earlier for it in other.added)
        return first_of_each(() if revision.is_moved else own, others)

    def with_pieces(record: Record) -> Record:
        line = record.prefix.count("\n")
        hunk = next((it for it in revision.changes if line in it[1]), None)
        found = excerpts(*hunk) if hunk else ()
        return replace(
            record,
            pieces=tuple(piece for piece, _ in found),
            piece_sources=tuple((str(file or revision.file),) for _, file in found),
        )

    return with_pieces
