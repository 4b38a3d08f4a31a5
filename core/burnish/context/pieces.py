"""The parts of a project that best help the model at a cursor, most useful first."""

from itertools import islice
from pathlib import Path

from burnish.context.excerpts import Excerpt, Neighbours
from burnish.context.latest_edits import other_edits, own_edits
from burnish.context.like_code import like_code
from burnish.project.roots import MODULE_SUFFIXES, project_of
from burnish.prompt.context import Context

KINDS = ("edits", "like")
_MAX_OF_A_KIND = 2


def choose_pieces(
    context: Context, file: Path | None, neighbours: Neighbours, kinds: tuple[str, ...] = KINDS
) -> tuple[Excerpt, ...]:
    """The latest edits, then like code."""
    found: list[Excerpt] = []
    if file and neighbours.in_workspace(file):
        project = project_of(file.parent, neighbours.exclusions.roots)
        if "edits" in kinds:
            own = own_edits(context, file) if file.suffix in MODULE_SUFFIXES else ()
            found += islice(own, _MAX_OF_A_KIND)
            found += islice(other_edits(file, project.root, neighbours), _MAX_OF_A_KIND)
        if "like" in kinds:
            found += islice(like_code(context, file, project, neighbours), _MAX_OF_A_KIND)
    texts = [piece.text for piece, _ in found]
    return tuple(it for at, it in enumerate(found) if not _repeats(texts[at], texts[:at]))


def _repeats(text: str, earlier: list[str]) -> bool:
    lines = set(text.split("\n"))
    return any(2 * len(lines.intersection(it.split("\n"))) > len(lines) for it in earlier)
