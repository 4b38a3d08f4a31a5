"""Where outside data comes in: requests, and the parameters that a framework fills."""

import ast
import re

from burnish.index.summary import LOCAL, Danger, Origin, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.names import name_of, text_of, without_none
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.values import OWN, Value, cleaned, from_source
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

_HARMLESS_TYPES = table("int float bool Literal UUID UUID4 Decimal date datetime PositiveInt")
_IN_A_ROUTE = re.compile(
    r"\(\?P<(?P<group>\w+)>(?P<pattern>[^()]*)"
    r"|<(?:(?P<converter>\w+)(?:\([^()]*\))?:)?(?P<name>\w+)>"
    r"|\{(?P<field>\w+)(?::(?P<kind>\w+))?\}"
)


def routes_of(scope: Scope) -> list[ast.Call]:
    """The decorators by which a function serves web requests."""
    decorators = scope.function.decorator_list if scope.function else []
    calls = (it for it in decorators if isinstance(it, ast.Call) and it.args)
    named = (it for it in calls if label_of(it) in frameworks.ROUTE_DECORATORS)
    return [it for it in named if label_of(it) == "route" or _is_a_path(scope, it)]


def _is_a_path(scope: Scope, route: ast.Call) -> bool:
    is_empty = isinstance(route.args[0], ast.Constant) and route.args[0].value == ""
    return is_empty or text_of(scope, route.args[0]).startswith("/")


def is_flask_view(scope: Scope) -> bool:
    """Then only its route's variables come from the request, and a text that it returns is HTML."""
    return any(
        label_of(route) == "route"
        or name_of(scope, route.func).startswith(("flask.", "quart.", "bottle."))
        or "<" in text_of(scope, route.args[0])
        for route in scope.get(routes_of)
    )


def is_handler(scope: Scope) -> bool:
    """Whether a function answers web requests."""
    names = [it.arg for it in scope.function.args.args[:2]] if scope.function else []
    return bool(scope.get(routes_of)) or names[:1] == ["request"] or names == ["self", "request"]


def route_variables(pattern: str) -> dict[str, int]:
    """The variables of a URL pattern, each with the dangers that its converter rules out."""
    found = {}
    for it in _IN_A_ROUTE.finditer(pattern):
        if it["group"]:
            is_open = re.search(r"(?<!\\)\.|\\S", it["pattern"])
            is_segment = "[^" in it["pattern"]
            found[it["group"]] = (
                0 if is_open else frameworks.ONE_SEGMENT if is_segment else Danger.EVERY
            )
        else:
            converter = it["converter"] or it["kind"]
            found[it["name"] or it["field"]] = frameworks.CONVERTERS.get(
                converter, frameworks.ONE_SEGMENT
            )
    return found


def is_harmless(annotation: ast.expr | None) -> bool:
    """Whether a declared type leaves no room for text."""
    match without_none(annotation):
        case ast.Subscript(holder, ast.Tuple([first, *_])) if label_of(holder) == "Annotated":
            return is_harmless(first)
        case ast.Subscript(holder, item) if label_of(holder) in {"list", "List", "set", "Mapped"}:
            return is_harmless(item)
        case ast.Subscript(holder) | holder:
            return label_of(holder) in _HARMLESS_TYPES


def parameter_value(scope: Scope, binding: Binding) -> Value:
    function = scope.function
    if function is None or binding.name in {"self", "cls"}:
        return OWN
    if any(label_of(it) in frameworks.COMMAND_DECORATORS for it in function.decorator_list):
        return OWN  # Whoever runs a command has a shell already.
    origin = Origin(Trust.CALLER, parameter=f"{LOCAL}{scope.qualified}.{binding.name}")
    value = _from_route(scope, binding) if scope.get(routes_of) else Value(frozenset([origin]))
    return cleaned(value, Danger.EVERY) if is_harmless(binding.annotation) else value


def _from_route(scope: Scope, binding: Binding) -> Value:
    patterns = [route_variables(text_of(scope, it.args[0])) for it in scope.get(routes_of)]
    in_path = [it[binding.name] for it in patterns if binding.name in it]
    if not in_path and (scope.get(is_flask_view) or _is_injected(binding)):
        return OWN
    line = getattr(binding.node, "lineno", 0)
    return from_source(Trust.OUTSIDE, line, binding.name, min(in_path, default=0))


def _is_injected(binding: Binding) -> bool:
    declared = [it for part in (binding.value, binding.annotation) if part for it in ast.walk(part)]
    kind = label_of(without_none(binding.annotation))
    is_named_so = mentions(kind, frameworks.INJECTED_TYPES) and mentions(
        binding.name, frameworks.INJECTED_TYPES | {"current", "tasks"}
    )
    return is_named_so or any(label_of(it) in frameworks.INJECTED for it in declared)


def request_data(scope: Scope, node: ast.Attribute) -> Value | None:
    """What an attribute holds, if it is one of a request."""
    owner = path_of(node.value)
    is_data = node.attr in frameworks.REQUEST_DATA
    # One that the function builds is one that it sends.
    is_named_so = owner in frameworks.REQUESTS and not isinstance(
        scope.follow(node.value), ast.Call
    )
    if owner == "self":
        is_data = scope.name.startswith("do_") and node.attr in {"path", "headers"}
    elif not is_named_so and not (
        is_data and name_of(scope, node.value) in frameworks.REQUEST_OBJECTS
    ):
        return None
    if is_data:
        return from_source(Trust.OUTSIDE, node.lineno, path_of(node) or node.attr)
    return OWN if is_named_so else None
