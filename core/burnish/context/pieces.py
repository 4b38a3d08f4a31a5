"""The parts of a project that best help the model at a cursor, most useful first."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from burnish.context.excerpts import Excerpt, Neighbours
from burnish.context.imports import import_lines, imported_outlines
from burnish.context.latest_edits import other_edits, own_edits
from burnish.context.like_code import like_code
from burnish.project.roots import MODULE_SUFFIXES, project_of
from burnish.prompt.context import Context, Piece

KINDS = ("edits", "like", "imports")
_NEARBY = 1500
_MAX_OF_A_KIND = 2
_MAX_DEFINITIONS = 6
_NAME = re.compile(r"[A-Za-z_]\w{2,}")


def choose_pieces(
    context: Context, file: Path | None, neighbours: Neighbours, kinds: tuple[str, ...] = KINDS
) -> tuple[Excerpt, ...]:
    """The latest edits, like code, and what is imported and used nearby."""
    found: list[Excerpt] = []
    if file and neighbours.in_workspace(file):
        project = project_of(file.parent, neighbours.exclusions.roots)
        if "edits" in kinds:
            own = own_edits(context, file) if file.suffix in MODULE_SUFFIXES else ()
            found += islice(own, _MAX_OF_A_KIND)
            found += islice(other_edits(file, project.root, neighbours), _MAX_OF_A_KIND)
        if "like" in kinds:
            found += islice(like_code(context, file, project, neighbours), _MAX_OF_A_KIND)
    if "imports" in kinds:
        found += _imported(context, file, neighbours)
    texts = [piece.text for piece, _ in found]
    return tuple(it for at, it in enumerate(found) if not _repeats(texts[at], texts[:at]))


def _repeats(text: str, earlier: list[str]) -> bool:
    lines = set(text.split("\n"))
    return any(2 * len(lines.intersection(it.split("\n"))) > len(lines) for it in earlier)


def _imported(context: Context, file: Path | None, neighbours: Neighbours) -> Iterator[Excerpt]:
    nearby = context.prefix[-_NEARBY:] + context.suffix[: _NEARBY // 4]
    last_use = {name: order for order, name in enumerate(_NAME.findall(nearby))}
    outlines = dict(imported_outlines(context.prefix, file, neighbours.exclusions)) if file else {}
    used = sorted(outlines.keys() & last_use.keys(), key=lambda name: -last_use[name])
    yield from (outlines[name] for name in used[:_MAX_DEFINITIONS])
    above = import_lines(context.prefix[:-_NEARBY])
    if lines := [line for line in above if last_use.keys() & _imported_names(line)]:
        yield Piece("imports", "\n".join(lines[:_MAX_DEFINITIONS])), None
    yield from [piece for name, piece in outlines.items() if name not in last_use][
        :_MAX_DEFINITIONS
    ]


def _imported_names(statement: str) -> list[str]:
    return _NAME.findall(statement.partition("import ")[2])
