"""A file as the project's index holds it."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

from burnish.index.summary import (
    CallSite,
    FunctionSummary,
    IndexedFunction,
    IndexedModule,
    Parameter,
)
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import calls_of, methods_called, taker_of
from burnish.quality.semantic.classes import agreed_name, indexed_class
from burnish.quality.semantic.names import (
    BUILTINS,
    bound_name,
    imported_name,
    instance_name,
    name_of,
    text_of,
)
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.summaries import summarise, unconditional_calls
from burnish.quality.semantic.taint.state import callee_name, is_library, listed
from burnish.quality.semantic.taint.statements import data_flow
from burnish.quality.semantic.tree import Function, is_filler, is_none, label_of, path_of
from burnish.quality.semantic.words import table
from burnish.quality.syntax.budget import check_budget

# These leave a function's parameters and its result as they are.
_TRANSPARENT = table(
    "staticmethod classmethod property cached_property abstractmethod override final cache "
    "lru_cache atomic"
)
_TRIVIAL = table("strip lower upper str bool len isinstance exists isfile abort")
_MAKING_NAMES = table("globals locals vars exec")


def indexed_module(scopes: Sequence[Scope], classes: Mapping[str, ast.ClassDef]) -> IndexedModule:
    """`scopes` starts with the top level. They must know of module-level names only."""
    top = scopes[0]
    functions: dict[str, IndexedFunction] = {}
    every: list[Scope] = []
    methods: dict[str, list[Scope]] = {}
    for outermost in scopes:
        check_budget()
        every += outermost.get(with_nested)
        methods.setdefault(outermost.owner, []).extend(outermost.get(with_nested))
        for scope, function in outermost.get(_functions):
            _add(functions, scope, function)

    def in_any(names: Callable[[Scope], Iterator[str]]) -> frozenset[str]:
        return frozenset().union(
            *(scope.ask(_gathered, names, frozenset[str]()) for scope in every)
        )

    return IndexedModule(
        _names(top) | dict.fromkeys(sorted(in_any(_declared)), ""),
        {name: indexed_class(top, node, methods.get(name, [])) for name, node in classes.items()},
        functions,
        tuple(imported_name(top, star) for star in top.bindings.stars),
        tuple(sorted(in_any(_imports))),
        in_any(_referenced),
        in_any(_assigned),
        in_any(_undefined).difference(top.bindings.local),
        complete="__getattr__" not in functions and not any(it.get(_makes_names) for it in every),
    )


def _gathered(scope: Scope, names: Callable[[Scope], Iterator[str]]) -> frozenset[str]:
    return frozenset(names(scope))


def _declared(scope: Scope) -> Iterator[str]:
    return iter(scope.bindings.declared)


def _functions(outermost: Scope) -> list[tuple[Scope, IndexedFunction]]:
    nested = outermost.get(with_nested)
    for scope in nested:
        scope.get(data_flow)  # They share their calls, which are whole only after this.
    calls = tuple(outermost.get(data_flow).calls)
    return [(scope, _function(scope, calls)) for scope in nested]


def _add(functions: dict[str, IndexedFunction], scope: Scope, function: IndexedFunction) -> None:
    """Of two definitions, the first keeps the name, and the calls of both count."""
    decorators = scope.function.decorator_list if scope.function else []
    if any(label_of(it) == "overload" for it in decorators):
        return
    name = scope.qualified
    if name in functions:
        if not any(label_of(it) in {"setter", "deleter"} for it in decorators):
            functions[name] = functions[name]._replace(wrapped=True, summary=FunctionSummary())
        name = f"{name}#{len(functions)}"
    functions[name] = function


def _function(scope: Scope, calls: tuple[CallSite, ...]) -> IndexedFunction:
    node, flow = scope.function, scope.get(data_flow)
    if node is None:
        return IndexedFunction(calls)
    decorators = set(map(label_of, node.decorator_list))
    function = IndexedFunction(
        calls, _binding(scope, decorators), wrapped=bool(decorators - _TRANSPARENT)
    )
    called = (callee_name(scope, call) for call in scope.get(unconditional_calls))
    named = {it.arg for it in scope.tree.all(ast.arg)}
    return function._replace(
        parameters=(
            *_parameters(node.args, function.binding != "static"),
            *(Parameter(it, "keyword", None, True) for it in flow.keywords if it not in named),
        ),
        summary=scope.get(summarise),
        result=_result(scope, node),
        returned=listed(flow.returned),
        stored=tuple((name, listed(value)) for name, value in flow.stored.items()),
        checks=flow.checks or 0,
        inspects=_inspects(scope),
        changed=listed(flow.changed),
        always=tuple(
            dict.fromkeys(it for it in called if it[:1] not in "." and not is_library(it))
        ),
    )


def _binding(
    scope: Scope, decorators: set[str]
) -> Literal["static", "instance", "class", "property"]:
    if not scope.owner or "staticmethod" in decorators:
        return "static"
    if any(name.endswith("property") for name in decorators):
        return "property"
    return "class" if "classmethod" in decorators else "instance"


def _parameters(arguments: ast.arguments, is_bound: bool) -> Iterator[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = len(positional) - len(arguments.defaults)
    shift = bool(is_bound and positional)
    for index, it in enumerate(positional):
        if index < shift:
            yield Parameter(it.arg, "receiver")
        elif index < len(arguments.posonlyargs):
            yield Parameter(it.arg, "positional", index - shift, index >= required)
        else:
            yield Parameter(it.arg, "either", index - shift, index >= required)
    if arguments.vararg:
        yield Parameter(arguments.vararg.arg, "*", len(positional) - shift, True)
    for it, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield Parameter(it.arg, "keyword", None, default is not None)
    if arguments.kwarg:
        yield Parameter(arguments.kwarg.arg, "**", None, True)


def _result(scope: Scope, node: Function) -> str:
    if node.returns or scope.tree.all(ast.Yield, ast.YieldFrom) or all(map(is_filler, node.body)):
        return instance_name(scope, node.returns)
    values = (it.value for it in scope.tree.all(ast.Return) if it.value and not is_none(it.value))
    return agreed_name(name_of(scope, value) for value in values)


def _names(top: Scope) -> dict[str, str]:
    def value(bindings: list[Binding]) -> str:
        return agreed_name(bound_name(top, it) for it in bindings[:8] if not is_none(it.value))

    local = top.bindings.local.items()
    return {name: value(found) for name, found in local if any(it.kind != "define" for it in found)}


def _inspects(scope: Scope) -> bool:
    """Whether a function does more than to see that a value is there, and to trim it."""
    compares = (it for it in scope.tree.all(ast.Compare) if not is_none(it.comparators[0]))
    is_searched = any(
        isinstance(it.ops[0], ast.In | ast.NotIn | ast.Eq | ast.NotEq) for it in compares
    )
    calls = (
        it for it in scope.get(methods_called) - _TRIVIAL if not it.endswith(("Error", "Exception"))
    )
    return is_searched or any(calls)


def _imports(scope: Scope) -> Iterator[str]:
    for alias in scope.tree.all(ast.alias):
        module = getattr(statement := scope.tree.parent(alias), "module", None)
        if not getattr(statement, "level", 0):
            yield f"{module}.{alias.name}" if module else alias.name


def _referenced(scope: Scope) -> Iterator[str]:
    """A function that is handed on can be called from anywhere, unless a URL pattern has it."""
    for node in scope.tree.all(ast.Name, ast.Attribute):
        if scope.tree.field(node) in {"func", "annotation", "returns", "targets"}:
            continue
        if isinstance(node, ast.Name):
            found = scope.definitions(node)[1]
            if found and found[0].kind not in {"define", "import"}:
                continue
        taker = taker_of(scope, node)
        if not (taker and taker.name in frameworks.URL_PATTERNS):
            yield name_of(scope, node).rpartition(".")[2] or label_of(node)


def _assigned(scope: Scope) -> Iterator[str]:
    for node in scope.tree.all(ast.Attribute):
        if isinstance(node.ctx, ast.Store) and not (path_of(node.value) == "self" and scope.owner):
            yield node.attr
    for call in scope.get(calls_of).values():
        if (
            call.name in {"setattr", "hasattr", "getattr"}
            and (name := text_of(scope, call.argument(1))).isidentifier()
        ):
            yield name


def _undefined(scope: Scope) -> Iterator[str]:
    for name, reads in scope.bindings.reads.items():
        is_bound = name in scope.bindings.local or name in BUILTINS
        if not is_bound and not scope.definitions(reads[0])[1]:
            yield name


def _makes_names(scope: Scope) -> bool:
    calls = scope.get(calls_of).values()
    is_named = any(
        call.name in _MAKING_NAMES and (call.name == "exec" or not call.args) for call in calls
    )
    return is_named or any(it.attr == "modules" for it in scope.tree.all(ast.Attribute))
