"""Whether an expression can be moved out of its statement, to a line above."""

import ast

from burnish.quality.fixes.site import FixSite
from burnish.quality.semantic.tree import COMPREHENSIONS

_FIRST_OF = {ast.If: "test", ast.For: "iter", ast.With: "items", ast.IfExp: "test"}
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise)


def runs_first(site: FixSite, node: ast.expr, *, among_calls: bool = True) -> bool:
    """Whether its statement always runs it, just once, and before any other call."""
    tree, statement = site.tree, site.statement(node)
    child: ast.AST = node
    while child is not statement and (parent := tree.parent(child)):
        if not _always_runs(site, parent, child):
            return False
        child = parent
    earlier = (
        it
        for it in tree.find(statement, ast.Call, ast.Await)
        if tree.end(it) <= tree.position[node]
    )
    return not among_calls or all(_is_later(site, it, node) for it in earlier)


def _always_runs(site: FixSite, parent: ast.AST, child: ast.AST) -> bool:
    field = site.tree.field(child)
    if type(parent) in _FIRST_OF:
        return field == _FIRST_OF[type(parent)]
    if isinstance(parent, COMPREHENSIONS):
        return child is parent.generators[0]
    if isinstance(parent, ast.BoolOp):
        return child is parent.values[0]
    if isinstance(parent, ast.comprehension):
        return field == "iter"
    return isinstance(parent, _SIMPLE) or not isinstance(
        parent, ast.stmt | ast.Lambda | ast.JoinedStr
    )


def _is_later(site: FixSite, call: ast.AST, node: ast.expr) -> bool:
    """A comprehension's element is written before its source, and runs after it."""
    around = site.tree.around(call, _is_element)
    return any(site.tree.inside(node, it) for it in around)


def _is_element(parent: ast.AST, field: str) -> bool:
    return isinstance(parent, COMPREHENSIONS) and field != "generators"
