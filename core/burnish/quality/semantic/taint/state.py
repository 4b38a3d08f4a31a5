"""What the analysis of one function gathers, and keeps while it runs."""

import ast
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from burnish.index.summary import LOCAL, SUPER, CallSite, Danger, Origin, Origins, Trust
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import is_harmless
from burnish.quality.semantic.taint.values import FIXED, Value, changed, cleaned, either, mixed
from burnish.quality.semantic.taint.variables import Variables

_MAX_CHECKS = 3


@dataclass
class DataFlow:
    """`values` has each expression that can run. `calls` are shared with nested functions.

    `variables` has all that each variable ever holds, `stored` what goes into each attribute of
    `self`, `changed` what goes into a parameter, and `checks`
    the dangers that every way out has refused in a parameter. `keywords` are what it looks up
    in its `**` parameter.
    """

    calls: list[CallSite]
    values: dict[ast.AST, Value] = field(default_factory=dict)
    variables: dict[object, Value] = field(default_factory=dict)
    returned: Value = FIXED
    changed: Value = FIXED
    stored: dict[str, Value] = field(default_factory=dict)
    checks: int | None = None
    keywords: dict[str, None] = field(default_factory=dict)


class State:
    """The point that the analysis has reached. `around` is the flow of the function outside."""

    def __init__(self, scope: Scope, around: DataFlow | None) -> None:
        self.scope = scope
        self.around = around
        self.flow = DataFlow(around.calls if around else [])
        self.variables = Variables(scope.tree)
        self._numbers: dict[object, int] = {}

    def seen(self, node: ast.AST | None) -> Value:
        """The value of an expression that has been evaluated."""
        return self.flow.values.get(node, FIXED) if node else FIXED

    def note(self, node: ast.AST, value: Value) -> None:
        """A loop's second round adds to its first."""
        before = self.flow.values.get(node)
        self.flow.values[node] = value if before is None else either(before, value)

    def result(self, key: object, site: CallSite) -> Value:
        """Note a call, or its next round, and stand for what it gives."""
        calls = self.flow.calls
        number = self._numbers.setdefault(key, len(calls))
        calls[number : number + 1] = [site]
        return Value(frozenset([Origin(Trust.UNKNOWN, call=number)]))

    def store(self, node: ast.expr, value: Value) -> None:
        """Give a variable, an attribute or a lookup a new value."""
        if place := self.variables.place_of(node, self.seen(node)):
            self.variables.assign(place, value)
        match node:
            case ast.Attribute(ast.Name("self" | "cls"), name):
                self.flow.stored[name] = mixed((self.flow.stored.get(name, FIXED), value))

    def change(self, holder: ast.expr, value: Value) -> None:
        """Give a collection new content, under each name that it has."""
        self.store(holder, value)
        found = self.scope.bindings.reaching(holder) if isinstance(holder, ast.Name) else []
        for binding in found:
            if binding.kind == "assign" and isinstance(binding.value, ast.Name):
                self.store(binding.value, either(self.seen(binding.value), value))
            elif binding.kind == "parameter":
                self.flow.changed = mixed((self.flow.changed, value))

    def narrow(self, shown: Iterable[tuple[ast.expr, int | Call]]) -> None:
        """Go on with what a check has shown."""
        for node, safety in shown:
            base = self.seen(node)
            if not safety or not (place := self.variables.place_of(node, base)):
                continue
            value = self.variables.values.get(place, base)
            if isinstance(safety, int):
                self.variables.narrow(place, cleaned(value, safety))
            elif (number := self._numbers.get(safety.node)) is not None:
                most = _MAX_CHECKS * (2 if self.flow.calls[number].refuses else 1)
                self.variables.narrow(place, _checked_by(value, number, most))

    def note_way_out(self) -> None:
        """The function can end here, other than by being false."""
        refused = 0
        for parameter in self.scope.tree.all(ast.arg) if self.flow.checks != 0 else ():
            origins = self.variables.values.get(parameter.arg, FIXED).origins
            is_kept = len(self.scope.bindings.local.get(parameter.arg, ())) == 1
            if is_kept and not is_harmless(parameter.annotation):
                refused |= min((it.cleaned for it in origins if it.parameter), default=0)
        before = Danger.EVERY if self.flow.checks is None else self.flow.checks
        self.flow.checks = before & refused


def _checked_by(value: Value, number: int, most: int) -> Value:
    def check(origin: Origin) -> Origin:
        is_noted = number in origin.checks or len(origin.checks) >= most
        return origin if is_noted else origin._replace(checks=(*origin.checks, number))

    return value._replace(origins=changed(value, check).origins)


def listed(value: Value) -> Origins:
    return tuple(sorted(value.origins))


def is_library(name: str) -> bool:
    """Whether a qualified name is a builtin's, or the standard library's."""
    first = name.partition(".")[0].removesuffix("()")
    return first in BUILTINS or first in sys.stdlib_module_names


def callee_name(scope: Scope, call: Call) -> str:
    """The name that the index knows a call by: ".method" if its receiver is unknown."""
    if call.name.startswith("super().") and scope.owner:
        return f"{LOCAL}{scope.owner}().{SUPER}.{call.method}"
    if isinstance(function := call.node.func, ast.Name) and not call.name:
        home, found = scope.definitions(function)
        is_nested = len(found) == 1 and found[0].kind == "define"
        return f"{LOCAL}{home.qualified}.<locals>.{function.id}" if is_nested else ""
    return call.name or (f".{call.method}" if call.receiver and call.method else "")
