"""Uses of the project's own classes and functions that are bound to fail."""

import ast
import builtins
from collections.abc import Container, Iterable, Iterator

from burnish.index import api
from burnish.index.summary import Parameter
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.rules.reliability.typing_errors import UNKNOWN_ATTRIBUTE, WRONG_ARGUMENTS
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.conditions import caught_by, tests_over, tries_around
from burnish.quality.semantic.names import imported_name, local_part, name_of
from burnish.quality.semantic.receivers import sure_name
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.state import is_library
from burnish.quality.semantic.tree import path_of

_OF_EVERY_CLASS = frozenset({"mro", "register"})


def _is_probe(scope: Scope, node: ast.AST, error: str) -> bool:
    """Whether a handler names the error. One for every error only hides it."""
    handlers = (it for tried in tries_around(scope.tree, node) for it in tried.handlers if it.type)
    return any(error in caught_by(handler) for handler in handlers)


@on_node(UNKNOWN_ATTRIBUTE, ast.Attribute)
def _missing_member(scope: Scope, node: ast.Attribute) -> Flags:
    likely = name_of(scope, node.value)
    if not likely or not isinstance(node.ctx, ast.Load):
        return
    if node.attr in _OF_EVERY_CLASS or not scope.facts.knows(likely):
        return
    local = local_part(f"{likely}.{node.attr}")
    if local and (scope.facts.attribute(local) or scope.facts.summary(local)):
        return
    lacking = _lacking(scope, node)
    if (
        lacking
        and node.attr not in scope.get(_assigned)
        and not _is_probe(scope, node, "AttributeError")
    ):
        yield Flag(node, f"`{lacking}` has no `{node.attr}`.", "high")


def _lacking(scope: Scope, node: ast.Attribute) -> str | None:
    owner, is_called = sure_name(scope, node.value), scope.tree.field(node) == "func"
    lacking = scope.facts.project(api.lacks, f"{owner}.{node.attr}", is_called) if owner else ""
    is_own_state = path_of(node.value) == "self" and not is_called
    return (
        ""
        if lacking and is_own_state and not scope.facts.project(api.is_set_up, owner)
        else lacking
    )


def _assigned(scope: Scope) -> frozenset[str]:
    """The index may not yet have what was just typed."""
    return frozenset(
        it.attr for it in scope.tree.all(ast.Attribute) if isinstance(it.ctx, ast.Store)
    )


@on_node(UNKNOWN_ATTRIBUTE, ast.ImportFrom)
def _missing_import(scope: Scope, node: ast.ImportFrom) -> Flags:
    module = imported_name(scope, "." * node.level + (node.module or ""))
    if is_library(module) or any(tries_around(scope.tree, node)):
        return
    for alias in node.names:
        name = f"{module}.{alias.name}"
        if alias.name != "*" and (lacking := scope.facts.project(api.lacks, name, False)):
            yield Flag(alias, f"`{lacking}` has no `{alias.name}`.", "high")


@on_node(UNKNOWN_ATTRIBUTE, ast.ExceptHandler)
def _message(scope: Scope, node: ast.ExceptHandler) -> Flags:
    kinds = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]
    names = [name_of(scope, kind) for kind in kinds]
    if not node.name or not all(hasattr(builtins, it) and "Group" not in it for it in names):
        return
    for use in scope.tree.find(node, ast.Attribute):
        if path_of(use) == f"{node.name}.message" and not _is_conditional(scope, use, node):
            yield Flag(use, f"`{names[0]}` has no `message`; use `str({node.name})`.")


def _is_conditional(scope: Scope, use: ast.AST, handler: ast.AST) -> bool:
    return any(scope.tree.inside(test, handler) for test in tests_over(scope.tree, use))


@on_call(WRONG_ARGUMENTS, "*")
def _misfit(scope: Scope, call: Call) -> Flags:
    if not call.name or is_library(call.name) or call_at(scope, call.node) is not call:
        return
    if not scope.facts.knows(call.name) or not isinstance(
        scope.follow(call.node.func), ast.Name | ast.Attribute
    ):
        return
    name = sure_name(scope, call.node.func)
    signature = scope.facts.project(api.signature, name) if name else None
    if signature and not _is_probe(scope, call.node, "TypeError"):
        for fault in _faults(call, signature.parameters):
            yield Flag(call.node, f"`{signature.name}` {fault}.", "high")
            break


def _faults(call: Call, parameters: tuple[Parameter, ...]) -> Iterator[str]:
    count = sum(not isinstance(it, ast.Starred) for it in call.node.args)
    keywords = {it.arg: None for it in call.node.keywords if it.arg}
    placed = [it for it in parameters if it.kind in {"positional", "either"}]
    if count > len(placed) and all(it.kind != "*" for it in parameters):
        yield f"takes at most {len(placed)} by position, and is given {count}"
    yield from _wrong_keywords(keywords, parameters, count)
    if count == len(call.node.args) and len(keywords) == len(call.node.keywords):
        yield from _missing(keywords, parameters, count)


def _wrong_keywords(
    keywords: Iterable[str], parameters: tuple[Parameter, ...], count: int
) -> Iterator[str]:
    named = {it.name: it.position for it in parameters if it.kind in {"either", "keyword"}}
    takes_any = any(it.kind == "**" for it in parameters)
    for keyword in keywords:
        if keyword not in named and not takes_any:
            yield f"has no parameter `{keyword}`"
        elif (position := named.get(keyword)) is not None and position < count:
            yield f"is given `{keyword}` twice"


def _missing(
    keywords: Container[str], parameters: tuple[Parameter, ...], count: int
) -> Iterator[str]:
    unfilled = (
        it
        for it in parameters
        if it.kind == "keyword" or (it.position is not None and it.position >= count)
    )
    if missing := [
        f"`{it.name}`" for it in unfilled if not it.optional and it.name not in keywords
    ]:
        yield f"needs {', '.join(missing)}"
