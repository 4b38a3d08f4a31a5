"""The conditions, handlers and `with` blocks under which a node runs."""

import ast
from collections.abc import Iterator

from burnish.quality.semantic.tree import Tree, label_of, path_of

OPPOSITES: dict[type[ast.cmpop], str] = {
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
    ast.Eq: "!=",
    ast.NotEq: "==",
}
TRIES = (ast.Try, ast.TryStar)
WITHS = (ast.With, ast.AsyncWith)
BROAD = frozenset({"Exception", "BaseException"})


def _is_test(parent: ast.AST, field: str) -> bool:
    return field in {"test", "ifs", "guard", "subject"} or isinstance(parent, ast.BoolOp)


def _is_branch(parent: ast.AST, field: str) -> bool:
    return field != "test" and isinstance(parent, ast.If | ast.IfExp | ast.While)


def _is_tried(parent: ast.AST, field: str) -> bool:
    return field == "body" and isinstance(parent, TRIES)


def _is_managed(parent: ast.AST, field: str) -> bool:
    return field == "body" and isinstance(parent, WITHS)


def _is_handler(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, ast.ExceptHandler)


def _is_final(_parent: ast.AST, field: str) -> bool:
    return field == "finalbody"


def test_around(tree: Tree, node: ast.AST) -> ast.AST | None:
    """The condition, or operand of `and` or `or`, that a node is part of."""
    return tree.climb(node, _is_test)


def tested_paths(tree: Tree) -> frozenset[str]:
    """Every variable and attribute that some condition mentions."""
    return frozenset(
        path_of(node) for node in tree.all(ast.Name, ast.Attribute) if test_around(tree, node)
    )


def tests_over(tree: Tree, node: ast.AST) -> list[ast.expr]:
    """The conditions that decide whether a node runs, innermost first."""
    branches = tree.around(node, _is_branch)
    return [branch.test for branch in branches]  # type: ignore[attr-defined]  # each has a test


def tries_around(tree: Tree, node: ast.AST) -> Iterator[ast.Try | ast.TryStar]:
    return (found for found in tree.around(node, _is_tried) if isinstance(found, TRIES))


def contexts_around(tree: Tree, node: ast.AST) -> list[ast.expr]:
    """What the `with` statements around a node have entered."""
    blocks = [found for found in tree.around(node, _is_managed) if isinstance(found, WITHS)]
    return [item.context_expr for block in blocks for item in block.items]


def handler_around(tree: Tree, node: ast.AST) -> ast.AST | None:
    return next(tree.around(node, _is_handler), None)


def in_finally(tree: Tree, node: ast.AST) -> bool:
    return tree.climb(node, _is_final) is not None


def caught_by(handler: ast.ExceptHandler) -> frozenset[str]:
    """The last names of the exception classes that a handler catches."""
    if handler.type is None:
        return frozenset({"BaseException"})
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return frozenset(map(label_of, kinds))


def is_caught(tree: Tree, node: ast.AST, errors: frozenset[str]) -> bool:
    """Whether a handler around a node catches one of some errors."""
    handlers = (handler for tried in tries_around(tree, node) for handler in tried.handlers)
    return any(caught_by(handler) & (errors | BROAD) for handler in handlers)
