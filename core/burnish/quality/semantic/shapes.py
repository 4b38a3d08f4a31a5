"""Fingerprints of code, exact or with the names of variables left out."""

import ast

from burnish.quality.semantic.tree import Tree, is_filler


def _token(tree: Tree, node: ast.AST) -> object:
    match node:
        case ast.Name():
            return node.id
        case ast.Constant():
            return (type(node.value), node.value)
        case ast.Attribute():
            return (".", node.attr)
        case ast.keyword():
            return ("=", node.arg)
        case ast.Compare():
            return tuple(map(type, node.ops))
        case ast.alias() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return (tree.position.get(node), node.name)
    return (type(node), type(getattr(node, "op", None)))


def spelling(tree: Tree, *nodes: ast.AST) -> tuple[object, ...]:
    """Equal for two pieces of code that differ only in layout, comments and filler."""
    parts = [part for node in nodes if not is_filler(node) for part in tree.walk(node)]
    return tuple((_token(tree, part), part in nodes or tree.field(part)) for part in parts)


def same(tree: Tree, first: ast.AST, second: ast.AST) -> bool:
    if type(first) is not type(second) or tree.size(first) != tree.size(second):
        return False
    return spelling(tree, first) == spelling(tree, second)


def shape(tree: Tree, nodes: list[ast.AST]) -> tuple[object, ...]:
    """Equal for code that differs only in its variables and literals. Called names count."""
    tokens: list[object] = []
    for node in nodes:
        kind = type(node)
        if (
            kind is ast.Constant
            or (kind is ast.Name and tree.field(node) != "func")
            or (kind is ast.Attribute and tree.field(node) != "func")
        ):
            tokens.append(kind)
        else:
            tokens.append(_token(tree, node))
    return tuple(tokens)
