"""The values of a function's variables at one point, and their merging where branches meet."""

import ast
from collections.abc import Iterable

from burnish.quality.semantic.taint.values import FIXED, Value, either
from burnish.quality.semantic.tree import Tree, path_of

# A variable's name. For an attribute or a lookup: its text, and its variable's origins then.
Place = str | tuple[str, object]
Changes = dict[Place, Value]

_MAX_NODES = 12


class Variables:
    """A branch costs what it changes, and not what there is: changes are noted, and taken back."""

    def __init__(self, tree: Tree) -> None:
        self.values: Changes = {}
        self.assigned: list[tuple[Place, Value]] = []
        self._tree = tree
        self._trail: list[tuple[Place, Value | None]] = []
        self._roots: set[str] = set()

    def place_of(self, node: ast.AST, base: Value | None = None) -> Place | None:
        """Where an expression's value is kept. `base` is its value until one is kept."""
        if isinstance(node, ast.Name):
            return node.id
        root = node
        while isinstance(root, ast.Attribute | ast.Subscript | ast.Call):
            root = root.func if isinstance(root, ast.Call) else root.value
        if not isinstance(root, ast.Name) or not isinstance(node, ast.expr):
            return None
        if (base is None and root.id not in self._roots) or self._tree.size(node) > _MAX_NODES:
            return None
        text = path_of(node) or self._tree.text(node).replace("'", '"')
        place = (text, self.values.get(root.id, FIXED).origins)
        if base is not None and text:
            self._roots.add(root.id)
            self.values.setdefault(place, base)
        return place if text else None

    def kept(self, node: ast.AST) -> Value | None:
        """What was assigned to an attribute or a lookup, or what a check left of it."""
        is_worth_it = self._roots and self._tree.size(node) <= _MAX_NODES
        place = self.place_of(node) if is_worth_it else None
        return self.values.get(place) if place else None

    def narrow(self, place: Place, value: Value) -> None:
        self._trail.append((place, self.values.get(place)))
        self.values[place] = value

    def assign(self, place: Place, value: Value) -> None:
        self.narrow(place, value)
        self.assigned.append((place, value))

    def mark(self) -> int:
        return len(self._trail)

    def since(self, mark: int) -> Changes:
        return {place: self.values[place] for place, _ in self._trail[mark:]}

    def undo(self, mark: int) -> None:
        while len(self._trail) > mark:
            place, before = self._trail.pop()
            if before is None:
                del self.values[place]
            else:
                self.values[place] = before

    def merge(self, branches: list[Changes]) -> None:
        """Go on from the end of any of some branches, which were all taken back."""
        ends: dict[Place, list[Value]] = {}
        for changes in branches:
            for place, value in changes.items():
                ends.setdefault(place, []).append(value)
        for place, values in ends.items():
            if len(values) < len(branches) and place in self.values:
                values.append(self.values[place])
            self.narrow(place, _any_of(values))

    def allow(self, assignments: Iterable[tuple[Place, Value]]) -> bool:
        """Go on as if any of some assignments may have been made. True if that adds an origin."""
        grew = False
        for place, value in assignments:
            before = self.values.get(place)
            grew |= before is not None and not value.origins <= before.origins
            self.narrow(place, value if before is None else either(before, value))
        return grew


def _any_of(values: list[Value]) -> Value:
    result = values[0]
    for value in values[1:]:
        result = either(result, value)
    return result
