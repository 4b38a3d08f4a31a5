"""What one unit tells the others: its module-level names, its attributes, how it returns."""

import ast

from burnish.index.summary import FunctionSummary, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import Call, call_at, calls_of
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.conditions import tested_paths, tests_over
from burnish.quality.semantic.effects import effect_of
from burnish.quality.semantic.flow import falls_off
from burnish.quality.semantic.loops import hot_loop, source_of
from burnish.quality.semantic.names import (
    bound_name,
    constant_of,
    instance_name,
    is_optional,
    name_of,
    texts_in,
)
from burnish.quality.semantic.scope import UNKNOWN, Scope, Symbol
from burnish.quality.semantic.taint.trust import trust_of
from burnish.quality.semantic.tree import Function, is_none, label_of, path_of
from burnish.quality.semantic.types import agreed, annotated_type, bound_type, size_of, type_of

_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "override", "final", "atomic"})
_CONTAINERS = frozenset({"frozenset", "set", "tuple", "list", "dict", "split", "join"})
_EFFECTS = ("query", "write", "http", "connect", "process", "sleep", "file")


def symbol_from(scope: Scope, bindings: tuple[Binding, ...]) -> Symbol:
    """What some bindings, at the top level or in a class body, say of their name."""
    name = next(filter(None, (bound_name(scope, binding) for binding in bindings)), "")
    kind = bound_type(scope, list(bindings))
    value = bindings[0].value
    if len(bindings) > 1 or bindings[0].kind != "assign" or value is None:
        return Symbol(name or instance_name(scope, bindings[0].annotation), kind)
    call = call_at(scope, value)
    keywords = call.keywords if call and call.name == "functools.partial" else {}
    preset = [(key, constant_of(scope, argument)) for key, argument in keywords.items()]
    size = size_of(scope, value)
    return Symbol(
        name,
        kind,
        constant_of(scope, value),
        fixed=size != 0 and _is_literal(scope, value),
        size=size,
        texts=texts_in(scope, call.argument(0) if call and call.name == "re.compile" else value),
        preset=tuple((key, ... if known is UNKNOWN else known) for key, known in preset),
    )


def _is_literal(scope: Scope, value: ast.expr) -> bool:
    """Whether it is made of literals alone, directly or through other names."""
    for node in scope.tree.find(value, ast.Name, ast.Attribute, ast.Lambda):
        found = scope.bindings.reaching(node) if isinstance(node, ast.Name) else []
        if len(found) == 1 and found[0].kind == "assign" and found[0].value:
            if not scope.ask(_is_literal, found[0].value, False):
                return False
        elif label_of(node) not in _CONTAINERS or found:
            return False
    return True


def attributes_of(scope: Scope) -> dict[str, list[Symbol]]:
    """What a method assigns to each attribute of `self`."""
    found: dict[str, list[Symbol]] = {}
    for path, changes in scope.tree.get(changes_of).items():
        owner, _, attribute = path.partition(".")
        if owner not in {"self", "cls"} or not attribute.isidentifier():
            continue
        for change in changes:
            if change.how == "rebind":
                value = next(iter(change.values), None)
                annotation = getattr(scope.tree.parent(change.node), "annotation", None)
                kind = type_of(scope, value) or annotated_type(annotation)
                found.setdefault(attribute, []).append(
                    Symbol(name_of(scope, value) or instance_name(scope, annotation), kind)
                )
    return found


def merged(symbols: list[Symbol]) -> Symbol:
    """What holds of an attribute that is assigned in several places."""
    if len(symbols) == 1:
        return symbols[0]
    name = next((symbol.name for symbol in symbols if symbol.name), "")
    return Symbol(name, agreed(symbol.type for symbol in symbols if symbol.type))


def summarise(scope: Scope) -> FunctionSummary:
    function, tree = scope.function, scope.tree
    if function is None or {label_of(d) for d in function.decorator_list} - _PLAIN_DECORATORS:
        return FunctionSummary()
    if tree.all(ast.Yield, ast.YieldFrom):
        return FunctionSummary(returns="iterator")
    values = [node.value for node in tree.all(ast.Return)]
    given = [value for value in values if value and not is_none(value)]
    is_async = isinstance(function, ast.AsyncFunctionDef)
    returns = annotated_type(function.returns) or agreed(type_of(scope, v) for v in given)
    effect, opens_fixed_file = _effect(scope)
    return FunctionSummary(
        is_async=is_async,
        returns="" if is_async else returns,
        may_return_none=_may_return_none(scope, function, given, len(values)),
        effect=effect,
        scans=_scans(scope),
        opens_fixed_file=opens_fixed_file,
    )


def _may_return_none(scope: Scope, function: Function, given: list[ast.expr], returns: int) -> bool:
    """By what it does, or by what it declares. One that never gives a value is another matter."""
    if given and (len(given) < returns or falls_off(scope.tree)):
        return True
    declared = function.returns
    if is_optional(declared):
        return bool(given)
    results = (
        call_at(scope, scope.follow(value))
        for value in given
        if path_of(value) not in scope.tree.get(tested_paths) - {""}
    )
    return not declared and any(
        it and it.receiver and it.method in frameworks.MAYBE_A_ROW for it in results
    )


def unconditional_calls(scope: Scope) -> list[Call]:
    """A call under a condition may be a cache miss, and one in a handler or a lambda is rare."""
    tree = scope.tree
    return [
        call
        for call in scope.get(calls_of).values()
        if not tests_over(tree, call.node) and not tree.climb(call.node, _is_put_off)
    ]


def _is_put_off(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, ast.Lambda | ast.ExceptHandler)


def _effect(scope: Scope) -> tuple[str, bool]:
    """The costliest effect that each call has, and whether it opens a file of a fixed name."""
    calls = scope.get(unconditional_calls)
    effects = {effect_of(scope, call) for call in calls if call.method != "Popen"}
    opened = [
        call.receiver or call.argument(0) for call in calls if effect_of(scope, call) == "file"
    ]
    is_fixed = any(trust_of(scope, path) <= Trust.OWN for path in opened)
    return next((effect for effect in _EFFECTS if effect in effects), ""), is_fixed


def _scans(scope: Scope) -> bool:
    """Whether the function looks through a collection for the items equal to a parameter."""
    for compare in scope.tree.all(ast.Compare):
        sides = (compare.left, compare.comparators[0])
        if isinstance(compare.ops[0], ast.Eq) and any(map(scope.parameter, sides)):
            loop = hot_loop(scope, compare)
            source = source_of(loop) if loop else None
            if isinstance(source, ast.Name | ast.Attribute):
                return any(isinstance(side, ast.Attribute | ast.Subscript) for side in sides)
    return False
