"""What a framework hands to a function: its parameters, and the fields of a form."""

import ast

from burnish.index.summary import LOCAL, PARSED, CallSite, Danger, Origin, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import Call, calls_in
from burnish.quality.semantic.names import instance_name, name_of, text_of, without_none
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import (
    declared_clean,
    is_flask_view,
    route_variables,
    routes_of,
)
from burnish.quality.semantic.taint.state import State, is_library, listed
from burnish.quality.semantic.taint.values import ANYONES, OWN, Value, cleaned, from_source
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import mentions


def parameter_value(state: State, binding: Binding) -> Value:
    scope = state.scope
    if scope.function is None or binding.name in {"self", "cls"}:
        return OWN
    if any(label_of(it) in frameworks.COMMAND_DECORATORS for it in scope.function.decorator_list):
        return OWN  # Whoever runs a command has a shell already.
    if dependency := _dependency(scope, binding):
        # FastAPI fills the parameters of a dependency from the request too.
        name, sent = name_of(scope, dependency.argument(0)), _sent(binding)
        site = CallSite(name, dependency.node.lineno, spread=listed(sent), cleans=Danger.EVERY)
        return state.result(dependency.node, site)
    origin = Origin(Trust.CALLER, parameter=f"{LOCAL}{scope.qualified}.{binding.name}")
    value = _from_route(state, binding) if scope.get(routes_of) else Value(frozenset([origin]))
    return cleaned(value, declared_clean(scope, binding))


def named_input(state: State, holder: ast.expr, key: ast.expr) -> Value | None:
    """That of `holder[key]`, if the holder is a function's `**` parameter or a form's data."""
    scope, name = state.scope, text_of(state.scope, key)
    if not is_keywords(scope, holder) or not name.isidentifier():
        return _form_field(state, holder, key)
    state.flow.keywords[name] = None
    return Value(frozenset([Origin(Trust.CALLER, parameter=f"{LOCAL}{scope.qualified}.{name}")]))


def is_keywords(scope: Scope, node: ast.expr) -> bool:
    found = scope.parameter(node)
    return bool(found and scope.function and found.node is scope.function.args.kwarg)


def _form_field(state: State, holder: ast.expr, key: ast.expr) -> Value | None:
    """That of `form.cleaned_data[key]`. The form's class says what its field lets through."""
    data = state.scope.follow(holder)
    if not isinstance(data, ast.Attribute) or data.attr not in frameworks.FORM_DATA:
        return None
    form, field = name_of(state.scope, data.value), text_of(state.scope, key)
    if not form.endswith("()") or not field.isidentifier():
        return ANYONES
    sent = listed(from_source(Trust.OUTSIDE, data.lineno, data.attr))
    return state.result(key, CallSite(f"{form}.{field}", data.lineno, sent, carries=True))


def _sent(binding: Binding, cleans: int = 0) -> Value:
    return from_source(Trust.OUTSIDE, getattr(binding.node, "lineno", 0), binding.name, cleans)


def _dependency(scope: Scope, binding: Binding) -> Call | None:
    calls = (
        it for part in (binding.value, binding.annotation) if part for it in calls_in(scope, part)
    )
    return next((it for it in calls if it.method in frameworks.INJECTED), None)


def _from_route(state: State, binding: Binding) -> Value:
    scope = state.scope
    patterns = map(route_variables, scope.get(routes_of).values())
    in_path = [it[binding.name] for it in patterns if binding.name in it]
    if not in_path and (scope.get(is_flask_view) or _is_injected(binding)):
        return OWN
    sent, kind = _sent(binding, min(in_path, default=0)), instance_name(scope, binding.annotation)
    if not kind or is_library(kind):
        return sent
    name, line = f"{kind.removesuffix('()')}.{PARSED}", getattr(binding.node, "lineno", 0)
    return state.result(binding.node, CallSite(name, line, listed(sent), carries=True))


def _is_injected(binding: Binding) -> bool:
    """By its name and that of its type, as `request: Request` is."""
    kind = label_of(without_none(binding.annotation))
    names = frameworks.INJECTED_TYPES | {"current", "tasks"}
    return mentions(kind, frameworks.INJECTED_TYPES) and mentions(binding.name, names)
