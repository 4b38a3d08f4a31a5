"""The parts of a project that best help the model at a cursor, most useful first."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from burnish.context.excerpts import Excerpt, Neighbours
from burnish.context.latest_edits import other_edits, own_edits
from burnish.project.roots import MODULE_SUFFIXES, project_of
from burnish.prompt.context import Context

_MAX_OF_A_KIND = 2


def choose_pieces(
    context: Context, file: Path | None, neighbours: Neighbours
) -> tuple[Excerpt, ...]:
    """The latest edits of this file, then of others.

    Like code from the project, outlines of imports and lists of members saved no more characters
    in the history replay.
    """
    if file is None or not neighbours.in_workspace(file):
        return ()
    root = project_of(file.parent, neighbours.exclusions.roots).root
    own = own_edits(context, file) if file.suffix in MODULE_SUFFIXES else ()
    return first_of_each(own, other_edits(file, root, neighbours))


def first_of_each(*kinds: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    """A few of each kind, less those that repeat an earlier one."""
    found = [it for each in kinds for it in islice(each, _MAX_OF_A_KIND)]
    texts = [piece.text for piece, _ in found]
    return tuple(it for at, it in enumerate(found) if not _repeats(texts[at], texts[:at]))


def _repeats(text: str, earlier: list[str]) -> bool:
    lines = set(text.split("\n"))
    return any(2 * len(lines.intersection(it.split("\n"))) > len(lines) for it in earlier)
