"""Lays a tree of files out as nested rectangles, each with an area in proportion to its lines.

Rows are chosen as in Bruls, Huizing and van Wijk, "Squarified Treemaps".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from burnish.project.scored import Scored

HEADING = 16.0
_MARGIN = 2.0
# A file that could not be read has no length, and must still show.
_MIN_LINES = 10


@dataclass(frozen=True)
class Box:
    """A rectangle, by its top left corner."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Tile:
    """A file, or with no `file` a folder, whose contents follow it."""

    name: str
    box: Box
    file: Scored | None


_Entry = tuple[tuple[str, ...], Scored]


def lay_out(results: Sequence[Scored], box: Box) -> Iterator[Tile]:
    """A tile for each file, and for each folder that has room for a heading."""
    entries = [(scored.path.parts or (".",), scored) for scored in results]
    pending = [(_past_shared_folders(entries)[1], box)] if entries else []
    while pending:
        inside, room = pending.pop()
        groups: dict[str, list[_Entry]] = {}
        for entry in inside:
            groups.setdefault(entry[0][0], []).append(entry)
        ordered = sorted(groups.values(), key=_size, reverse=True)
        for group, own in zip(ordered, squarify(list(map(_size, ordered)), room), strict=True):
            folders, below = _past_shared_folders(group)
            if not folders:
                yield Tile(group[0][0][0], own, group[0][1])
            elif own.height > 3 * HEADING and own.width > 3 * HEADING:
                yield Tile("/".join(folders), own, None)
                pending.append((below, _under_heading(own)))
            else:
                pending.append((below, own))


def squarify(sizes: Sequence[float], box: Box) -> Iterator[Box]:
    """Fill a box with one near-square box a size. The sizes are positive, the largest first."""
    start, left = 0, sum(sizes)
    while start < len(sizes):
        side, length = sorted((box.width, box.height))
        end, row = _row(sizes, start, left * side / length)
        depth, offset = length * row / left, 0.0
        is_column = box.width >= box.height
        for size in sizes[start:end]:
            span = side * size / row
            if is_column:
                yield Box(box.x, box.y + offset, depth, span)
            else:
                yield Box(box.x + offset, box.y, span, depth)
            offset += span
        if is_column:
            box = Box(box.x + depth, box.y, box.width - depth, box.height)
        else:
            box = Box(box.x, box.y + depth, box.width, box.height - depth)
        start, left = end, left - row


def _row(sizes: Sequence[float], start: int, square: float) -> tuple[int, float]:
    """Where the next row ends, and its size. `square` is the size of a square on its side."""
    row, best = 0.0, float("inf")
    for end in range(start, len(sizes)):
        longer = row + sizes[end]
        aspect = max(square * sizes[start] / longer**2, longer**2 / (square * sizes[end]))
        if aspect > best:
            return end, row
        row, best = longer, aspect
    return len(sizes), row


def _size(entries: Sequence[_Entry]) -> float:
    return sum(max(scored.lines, _MIN_LINES) for _, scored in entries)


def _past_shared_folders(entries: list[_Entry]) -> tuple[tuple[str, ...], list[_Entry]]:
    depth = 0
    for names in zip(*(parts[:-1] for parts, _ in entries), strict=False):
        if len(set(names)) > 1:
            break
        depth += 1
    return entries[0][0][:depth], [(parts[depth:], scored) for parts, scored in entries]


def _under_heading(box: Box) -> Box:
    width, height = box.width - 2 * _MARGIN, box.height - HEADING - _MARGIN
    return Box(box.x + _MARGIN, box.y + HEADING, width, height)
