"""The text that a function itself puts into a value, which may be syntax and not data."""

import ast
from collections.abc import Iterator

from burnish.quality.semantic.scope import Scope


def sources_of(scope: Scope, node: ast.expr) -> list[ast.expr]:
    """Each expression that a value may be built from, itself included."""
    found = [node]
    for each in found:
        found += [it for it in _parts(scope, each) if it not in found]
    return found


def fragments_of(scope: Scope, node: ast.expr) -> list[str]:
    """The string literals among them."""
    constants = (it for it in sources_of(scope, node) if isinstance(it, ast.Constant))
    return [it.value for it in constants if isinstance(it.value, str)]


def _parts(scope: Scope, node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Name():
            yield from (it.value for it in scope.definitions(node)[1] if it.value)
        case ast.IfExp(_, left, right) | ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.JoinedStr(parts) | ast.BoolOp(_, parts) | ast.Tuple(parts) | ast.List(parts):
            yield from parts
        case ast.FormattedValue(value) | ast.Call(ast.Name("str"), [value]):
            yield value
        case ast.Call(ast.Attribute(value, "replace"), [_, new, *_]):
            yield from (value, new)
        case ast.Call(ast.Attribute(value, "join" | "format" | "strip"), given):
            yield from (value, *given)
