"""Which variables have a value on every path to a statement."""

import ast

from burnish.quality.refactoring.exits import LOOPS
from burnish.quality.refactoring.variables import (
    NO_NAMES,
    Names,
    Variables,
    blocks_of,
    may_swallow,
)
from burnish.quality.semantic.conditions import TRIES, WITHS
from burnish.quality.semantic.tree import Tree


class Assigned:
    """Of one function. Use it through `Tree.get`. Where no path leads, every variable is."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._variables = tree.get(Variables)
        self.before: dict[ast.stmt, Names] = {}
        self.after: dict[ast.stmt, Names] = {}
        self._block(tree.root.body, frozenset(self._variables.parameters))

    def _block(self, block: list[ast.stmt], names: Names) -> Names:
        for statement in block:
            self.before[statement] = names
            names = self.after[statement] = self._statement(statement, names)
        return names

    def _statement(self, node: ast.stmt, names: Names) -> Names:
        own, kept = self._variables.own[node], names - self._unset_by(node)
        if isinstance(node, LOOPS):
            self._block(node.body, kept | own.sets)
            return self._block(node.orelse, kept) & kept
        if isinstance(node, TRIES):
            return self._try(node, names, kept)
        if isinstance(node, WITHS):
            inner = self._block(node.body, names | own.sets)
            return inner & kept if may_swallow(node) else inner
        if isinstance(node, ast.If | ast.Match):
            names |= _tested(node)
            ways = [self._block(block, names) for block in blocks_of(node)]
            return (ways[0] if getattr(node, "orelse", None) else names).intersection(*ways)
        if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
            return self._variables.local
        return kept | own.sets

    def _try(self, node: ast.Try | ast.TryStar, names: Names, kept: Names) -> Names:
        ways = [self._block(node.orelse, self._block(node.body, names))]
        for handler in node.handlers:
            caught = {handler.name} if handler.name else set()
            ways.append(self._block(handler.body, kept | caught) - caught)
        unset = NO_NAMES.union(*map(self._unset_by, node.finalbody))
        return (ways[0].intersection(*ways) - unset) | self._block(node.finalbody, kept)

    def _unset_by(self, node: ast.stmt) -> Names:
        """By `del`, or at the end of `except ... as`."""
        tree = self._tree
        deleted = (it for each in tree.find(node, ast.Delete) for it in tree.find(each, ast.Name))
        caught = (it.name for it in tree.find(node, ast.ExceptHandler) if it.name)
        return frozenset([*(it.id for it in deleted if isinstance(it.ctx, ast.Del)), *caught])


def _tested(node: ast.If | ast.Match) -> Names:
    """The name that `if x := ...` sets before anything can cut the test short."""
    test = getattr(node, "test", None)
    while isinstance(test, ast.BoolOp | ast.Compare | ast.UnaryOp):
        test = next(it for it in ast.iter_child_nodes(test) if isinstance(it, ast.expr))
    return frozenset([test.target.id]) if isinstance(test, ast.NamedExpr) else NO_NAMES
