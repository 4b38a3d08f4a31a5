"""A file cut into the pieces that are analysed, and remembered, one by one.

Each function and method is a unit. All that lies between them is one more.
"""

import ast
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from burnish.quality.semantic.tree import FUNCTIONS, Function, Tree

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


@dataclass(frozen=True)
class UnitText:
    """A unit as it stands in today's text. Pieces with equal keys have equal trees."""

    key: tuple[object, ...]
    node: ast.Module | Function
    owner: str
    spans: tuple[tuple[int, int], ...]


class Unit:
    """A piece's tree. It keeps the line numbers of the text that it was first seen in."""

    def __init__(self, piece: UnitText, lines: Sequence[str]) -> None:
        own = {n: lines[n - 1] for first, last in piece.spans for n in range(first, last + 1)}
        self.tree = Tree(piece.node, own)
        self.owner = piece.owner
        self.name = "" if isinstance(piece.node, ast.Module) else piece.node.name
        self.qualified = f"{self.owner}.{self.name}" if self.owner else self.name
        self._then = [first for first, _ in piece.spans]
        self._now = piece.spans

    def move_to(self, piece: UnitText) -> None:
        self._now = piece.spans

    def line_now(self, line: int) -> int:
        """Where a line of this unit's tree stands in today's text."""
        span = max(0, bisect_right(self._then, line) - 1)
        return line - self._then[span] + self._now[span][0]


def pieces_of(module: ast.Module, lines: Sequence[str]) -> list[UnitText]:
    """The top level, then each function and method in source order."""
    pieces = []
    gaps = []
    next_line = 1
    for function, owner in _functions(module):
        first = min([function.lineno, *(d.lineno for d in function.decorator_list)])
        last = min(function.end_lineno or first, len(lines))
        key = (owner, *lines[first - 1 : last])
        pieces.append(UnitText(key, function, owner, ((first, last),)))
        gaps.append((next_line, min(first - 1, len(lines))))
        next_line = last + 1
    gaps.append((next_line, len(lines)))
    between = [tuple(lines[first - 1 : last]) for first, last in gaps]
    outline = [(p.node.name, p.node.col_offset) for p in pieces if isinstance(p.node, FUNCTIONS)]
    return [UnitText((*between, *outline), module, "", tuple(gaps)), *pieces]


def _functions(module: ast.Module) -> list[tuple[Function, str]]:
    found = []
    stack: list[tuple[ast.AST, str]] = [(statement, "") for statement in reversed(module.body)]
    while stack:
        node, owner = stack.pop()
        if isinstance(node, FUNCTIONS):
            found.append((node, owner))
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            if isinstance(node, ast.ClassDef):
                owner = f"{owner}.{node.name}" if owner else node.name
            inner = [child for field in _BLOCKS for child in getattr(node, field, ())]
            stack += [(child, owner) for child in reversed(inner)]
    return found
