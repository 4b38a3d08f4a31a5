"""Where outside data comes in: requests and routes."""

import ast
import re

from burnish.index.summary import Danger, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import call_at
from burnish.quality.semantic.names import constant_of, name_of, text_of, without_none
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint import characters
from burnish.quality.semantic.taint.values import OWN, Value, from_source
from burnish.quality.semantic.tree import label_of, path_of

_IN_A_ROUTE = re.compile(
    r"\(\?P<(?P<group>\w+)>(?P<pattern>[^()]*)"
    r"|<(?:(?P<converter>\w+)(?:\([^()]*\))?:)?(?P<name>\w+)>"
    r"|\{(?P<field>\w+)(?::(?P<kind>\w+))?\}"
)


def routes_of(scope: Scope) -> dict[ast.Call, str]:
    """The decorators by which a function serves web requests, each with its URL pattern."""
    decorators = scope.function.decorator_list if scope.function else []
    calls = filter(None, (call_at(scope, it) for it in decorators))
    paths = (
        (it, it.argument(0, "path", "rule"))
        for it in calls
        if it.method in frameworks.ROUTE_DECORATORS
    )
    return {
        call.node: text_of(scope, path)
        for call, path in paths
        if call.method == "route"
        or constant_of(scope, path) == ""
        or text_of(scope, path).startswith("/")
    }


def is_flask_view(scope: Scope) -> bool:
    """Then only its route's variables come from the request."""
    routes = scope.get(routes_of)
    request = scope.facts.symbol("request")
    if request and request.name in frameworks.REQUEST_OBJECTS:
        return bool(routes) or (
            scope.name in {"get", "post"} and bool(scope.facts.symbol("MethodView"))
        )
    return any(
        label_of(route) == "route"
        or "<" in pattern
        or name_of(scope, route.func).startswith("flask.")
        for route, pattern in routes.items()
    )


def returns_html(scope: Scope) -> bool:
    """Whether a text that a view returns is sent as HTML."""
    options = (it.value for route in scope.get(routes_of) for it in route.keywords)
    return scope.get(is_flask_view) or not frameworks.HTML_RESPONSES.isdisjoint(
        map(label_of, options)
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
            found[it["group"]] = characters.only_matches(it["pattern"])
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
            return label_of(holder) in frameworks.HARMLESS_TYPES


def declared_clean(scope: Scope, binding: Binding) -> int:
    """The dangers that a parameter's or a field's type, or its pattern, rules out."""
    made = (
        call_at(scope, it)
        for part in (binding.value, binding.annotation)
        if part
        for it in scope.tree.find(part, ast.Call)
    )
    dangers = Danger.EVERY if is_harmless(binding.annotation) else 0
    for call in filter(None, made):
        if pattern := text_of(scope, call.argument(None, "pattern", "regex")):
            dangers |= characters.only_matches(pattern)
        elif call.method.endswith(frameworks.HARMLESS_FIELDS) or "validators" in call.keywords:
            dangers = Danger.EVERY
    return dangers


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
