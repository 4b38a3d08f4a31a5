"""Runs of statements that are the same but for their variables' names and a few constants."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from burnish.quality.refactoring.draft import Draft
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import Function, label_of

# A message is found for translation by the literal in one of these calls.
_TRANSLATING = frozenset({"_", "_l", "N_", "gettext", "gettext_lazy", "ngettext", "pgettext"})


@dataclass(frozen=True)
class Copy:
    """`function` is the node in the file's tree, and `run` is in the draft's own."""

    function: Function
    draft: Draft
    run: list[ast.stmt]

    @property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.run for node in self.draft.tree.walk(statement)]

    @property
    def lines(self) -> range:
        return range(self.run[0].lineno, (self.run[-1].end_lineno or 0) + 1)


@dataclass(frozen=True)
class Likeness:
    """`names` leads from one copy's variables to the other's. They differ at the nodes `holes`."""

    names: dict[str, str]
    holes: set[int]


def have_one_shape(first: ast.AST, second: ast.AST) -> bool:
    pairs = zip_longest(ast.walk(first), ast.walk(second))
    return all(type(one) is type(other) for one, other in pairs)


def likeness(first: Copy, second: Copy) -> Likeness | None:
    """None if they differ in anything that a parameter could not make up for."""
    if len(first.run) != len(second.run) or not all(map(have_one_shape, first.run, second.run)):
        return None
    names: set[tuple[str, str]] = set()
    holes, bound = set(), (_bound(first), _bound(second))
    for at, (one, other) in enumerate(zip(first.nodes, second.nodes, strict=True)):
        if isinstance(one, ast.Name) and isinstance(other, ast.Name):
            if bound[0].get(one.id) != bound[1].get(other.id):
                return None
            if one.id in bound[0]:
                names.add((one.id, other.id))
                continue
        values = list(_values(one))
        if values != list(_values(other)):
            if not (_can_pass(first.draft, one) and _can_pass(second.draft, other)):
                return None
            holes.add(at)
        names.update((name, name) for name in _binds(one))
    is_one_to_one = len(names) == len(dict(names)) == len({name for _, name in names})
    return Likeness(dict(names), holes) if is_one_to_one else None


def _bound(copy: Copy) -> dict[str, str]:
    """The names that are not global, and in which kind of scope they are."""
    nodes = copy.nodes
    stored = (it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store))
    inner = dict.fromkeys([*stored, *(name for it in nodes for name in _binds(it))], "inner")
    return inner | dict.fromkeys(copy.draft.tree.get(Variables).local, "local")


def _binds(node: ast.AST) -> list[str]:
    """The names that a node sets with no `ast.Name`."""
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    holders = (ast.arg, ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping)
    fields = ("arg", "name", "rest") if isinstance(node, holders) else ()
    return [name for field in fields if (name := getattr(node, field, None))]


def _values(node: ast.AST) -> Iterator[object]:
    """All of a node but its children, of which only the places count."""
    for _, value in ast.iter_fields(node):
        for item in value if isinstance(value, list) else [value]:
            yield None if isinstance(item, ast.AST) else repr(item)
        yield ";"


def _can_pass(draft: Draft, node: ast.AST) -> bool:
    """Whether a constant or a class could be an argument, and so be worked out earlier."""
    tree = draft.tree
    is_fixed = isinstance(node, ast.Name) and node.id[:1].isupper()
    if not (isinstance(node, ast.Constant) or is_fixed) or not isinstance(node, ast.expr):
        return False
    parent, statement = tree.parent(node), tree.statement(node)
    literal: list[ast.AST] = tree.find(statement, ast.JoinedStr, ast.MatchValue, ast.MatchClass)
    is_translated = isinstance(parent, ast.Call) and label_of(parent) in _TRANSLATING
    is_inside = any(tree.inside(node, it) for it in literal) or isinstance(parent, ast.Expr)
    return node.lineno == node.end_lineno and not (is_translated or is_inside)
