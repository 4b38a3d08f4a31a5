"""What an expression surely is. `names.name_of` gives what it may be, which is not enough to call
a use of it wrong."""

import ast

from burnish.index.summary import LOCAL
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import calls_of
from burnish.quality.semantic.names import bound_name, instance_name, name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import path_of

_NARROWING = frozenset({"isinstance", "issubclass", "hasattr", "type", "callable"})


def sure_name(scope: Scope, node: ast.AST | None) -> str:
    """A qualified name for the index to resolve, or ""."""
    return scope.ask(_sure, node, "") if node else ""


def _sure(scope: Scope, node: ast.AST) -> str:
    if path_of(node) in scope.get(_narrowed):
        return ""
    match node:
        case ast.Name():
            home, found = scope.definitions(node)
            if not found:
                return LOCAL + node.id if scope.facts.symbol(node.id) else ""
            is_one = len(found) == 1 and (home is scope or len(home.bindings.local[node.id]) == 1)
            return (
                _bound(home, found[0]) if is_one and node.id not in scope.bindings.declared else ""
            )
        case ast.Attribute() if owner := sure_name(scope, node.value):
            return f"{owner}.{node.attr}"
        case ast.Call() if function := sure_name(scope, node.func):
            is_plain = name_of(scope, node) == f"{name_of(scope, node.func)}()"
            return f"{function}()" if is_plain or not name_of(scope, node) else name_of(scope, node)
        case ast.Await():
            return sure_name(scope, node.value)
    return ""


def _bound(scope: Scope, binding: Binding) -> str:
    if binding.annotation:
        return instance_name(scope, binding.annotation)
    if binding.kind == "assign":
        return sure_name(scope, binding.value)
    is_told = binding.kind in {"import", "define"} or binding.name in {"self", "cls"}
    is_row = binding.kind == "item" and not isinstance(binding.value, ast.List | ast.Tuple)
    return bound_name(scope, binding) if is_told or is_row else ""


def _narrowed(scope: Scope) -> frozenset[str]:
    """What the function tests the type of, and so may use as another type."""
    calls = scope.get(calls_of).values()
    tested = [call.args[0] for call in calls if call.name in _NARROWING and call.args]
    tested += [it.subject for it in scope.tree.all(ast.Match)]
    return frozenset(map(path_of, tested)) - {""}
