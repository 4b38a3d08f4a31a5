"""The context that an editor would give a cursor, from the files as they are saved."""

from dataclasses import replace
from pathlib import Path

from burnish.context.excerpts import Neighbours
from burnish.context.known import Known, known_at
from burnish.context.pieces import choose_pieces
from burnish.project.live_index import LiveIndex
from burnish.project.paths import absolute
from burnish.project.privacy import Exclusions
from burnish.project.roots import project_of
from burnish.prompt.context import Context


def from_disk(file: Path, context: Context) -> tuple[Context, Known]:
    """The context with its pieces, and the names that are known there."""
    file = absolute(file)
    project = project_of(file.parent)
    index = LiveIndex(project).update({}, changes=0)
    excerpts = choose_pieces(context, file, Neighbours(Exclusions(roots=[project.root]), {}))
    known = known_at(context, index, project.name_of(file), lambda _: True)
    return replace(context, pieces=tuple(piece for piece, _ in excerpts)), known
