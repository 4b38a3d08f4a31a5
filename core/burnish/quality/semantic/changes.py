"""The places where a scope changes a variable, an attribute or the inside of a collection."""

import ast
from bisect import bisect_left
from dataclasses import dataclass

from burnish.quality.semantic.tree import Tree, path_of
from burnish.quality.semantic.words import table

GROWING = table("append appendleft add extend insert update setdefault")
SHRINKING = table("pop popleft popitem remove discard clear del")
MUTATING = GROWING | SHRINKING | table("sort reverse put write move_to_end")


@dataclass(eq=False, slots=True)
class Mutation:
    """`how` is a mutating method's name, or rebind, augment, store (`x[k] = v`) or del (`x[k]`).

    `deep` says that an element changes, as in `x[k].append(v)`. `values` are what goes in.
    """

    path: str
    how: str
    node: ast.expr
    values: list[ast.expr]
    deep: bool = False


def changes_of(tree: Tree) -> dict[str, list[Mutation]]:
    """The changes to each dotted path, in source order."""
    found = [_by_method(call) for call in tree.all(ast.Call)]
    for target in tree.all(ast.Name, ast.Attribute, ast.Subscript):
        if not isinstance(target.ctx, ast.Load):  # type: ignore[attr-defined]  # all three have one
            found.append(_by_target(tree, target))
    changes: dict[str, list[Mutation]] = {}
    for change in sorted(filter(None, found), key=lambda change: tree.position[change.node]):
        changes.setdefault(change.path, []).append(change)
    return changes


def changes_in(tree: Tree, top: ast.AST, path: str, limit: int = 32) -> list[Mutation]:
    """The first changes to a path inside a node."""
    changes = tree.get(changes_of).get(path, [])
    first = bisect_left(changes, tree.position[top], key=lambda c: tree.position[c.node])
    return [change for change in changes[first : first + limit] if tree.inside(change.node, top)]


def _container(node: ast.expr) -> tuple[str, bool]:
    inner = node
    while isinstance(inner, ast.Subscript):
        inner = inner.value
    return path_of(inner), inner is not node


def _by_method(call: ast.Call) -> Mutation | None:
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in MUTATING:
        return None
    path, deep = _container(call.func.value)
    return Mutation(path, call.func.attr, call, call.args, deep) if path else None


def _by_target(tree: Tree, target: ast.expr) -> Mutation | None:
    statement = tree.parent(target)
    assigns = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    value = getattr(statement, "value", None) if assigns else None
    values = [value] if value else []
    if isinstance(target, ast.Subscript):
        path, deep = _container(target.value)
        how = "del" if isinstance(target.ctx, ast.Del) else "store"
    else:
        path, deep = path_of(target), False
        how = "augment" if isinstance(statement, ast.AugAssign) else "rebind"
    return Mutation(path, how, target, values, deep) if path else None
