"""The value of each expression, in the order in which Python evaluates them."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

from burnish.index.summary import CallSite, Danger
from burnish.quality.semantic.calls import call_at
from burnish.quality.semantic.names import constant_of, name_of, text_of
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.taint.guards import shown_by
from burnish.quality.semantic.taint.inputs import named_input
from burnish.quality.semantic.taint.results import iterated, result_of
from burnish.quality.semantic.taint.sources import request_data
from burnish.quality.semantic.taint.state import State, is_library, listed
from burnish.quality.semantic.taint.values import (
    ANYONES,
    FIXED,
    OWN,
    UNKNOWN_DATA,
    Value,
    cleaned,
    either,
    element_of,
    exposed,
    folded,
    is_own,
    item_at,
    mixed,
    part_of,
    sequence,
    truth_of,
    with_item,
)
from burnish.quality.semantic.templates import PLACEHOLDER, is_statement, template_of
from burnish.quality.semantic.tree import COMPREHENSIONS
from burnish.quality.semantic.types import type_of

# Deeper expressions are evaluated from the inside out, which needs no recursion.
_MAX_DEPTH = 30
_NUMBER_FORMAT = re.compile(r"[bdefgnox%]$|,")
_OPEN_HOST = re.compile(r"/?|(?:\w+:)?//[^/?#]*")


class Evaluator:
    """Evaluates expressions, and assigns to targets."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._scope = state.scope
        self._variables = state.variables
        self._depth = 0
        self._ready: dict[ast.AST, Value] = {}

    def value(self, node: ast.AST | None) -> Value:
        if node is None:
            return FIXED
        if self._ready and node in self._ready:
            return self._ready[node]
        if self._depth == _MAX_DEPTH:
            return self._inside_out(node)
        self._depth += 1
        value = _RULES.get(type(node), Evaluator._of_parts)(self, node)
        self._depth -= 1
        self._state.note(node, value)
        return value

    def assume(self, test: ast.expr, outcome: bool) -> None:
        """Go on where a condition came out so."""
        self._state.narrow(shown_by(self._scope, test, outcome))

    def assign(self, target: ast.AST, value: Value) -> None:
        match target:
            case ast.Name(name):
                # What another function may set, or a module's user, is no constant.
                is_private = self._scope.function and name not in self._scope.get(_shared_names)
                self._variables.assign(name, value if is_private else value._replace(choices=()))
            case ast.Tuple() | ast.List():
                for part, item in _unpacked(self._scope, target, value):
                    self.assign(part, item)
            case ast.Starred(inner):
                self.assign(inner, Value(value.origins))
            case ast.Subscript(holder, key):
                self._state.change(holder, with_item(self.value(holder), self.value(key), value))
                if place := self._variables.place_of(target):
                    self._variables.assign(place, value)
            case ast.Attribute():
                self.value(target.value)
                self._state.note(target, OWN)
                self._state.store(target, value._replace(choices=()))

    def _inside_out(self, top: ast.AST) -> Value:
        self._depth += 1
        for node in reversed(self._scope.tree.walk(top)):
            if isinstance(node, ast.expr):
                self._ready[node] = self.value(node)
        self._depth -= 1
        value = self._ready.get(top, FIXED)
        self._ready = {}
        return value

    def _of_parts(self, node: ast.AST) -> Value:
        parts = (it for it in ast.iter_child_nodes(node) if isinstance(it, ast.expr))
        return mixed([self.value(part) for part in parts])

    def _constant(self, node: ast.Constant) -> Value:
        return Value(choices=(node.value,))

    def _name(self, node: ast.Name) -> Value:
        if (value := self._variables.values.get(node.id)) is not None:
            return value
        if self._state.around and (value := self._state.around.variables.get(node.id)):
            return Value(value.origins)
        if symbol := self._scope.facts.symbol(node.id):
            return FIXED if symbol.fixed else OWN
        is_bound = node.id in self._scope.bindings.local or is_library(node.id)
        return OWN if is_bound or node.id.isupper() or node.id == "__file__" else UNKNOWN_DATA

    def _attribute(self, node: ast.Attribute) -> Value:
        scope, name = self._scope, node.attr
        holder = self.value(node.value)
        if known := self._variables.kept(node) or request_data(scope, node):
            return known
        if name.startswith("__") or name.isupper() or name in {"_meta", "pk"}:
            return OWN
        if name in {"name", "stem", "suffix"} and type_of(scope, node.value) == "path":
            return cleaned(holder, Danger.PATH)
        is_called = scope.tree.field(node) == "func"
        owner = "" if is_called else name_of(scope, node.value)
        if owner.endswith("()") and not is_library(owner):
            site = CallSite(f"{owner}.{name}", node.lineno, listed(holder), carries=True)
            return self._state.result((site.name, site.receiver), site)
        return Value(holder.origins) if holder.origins else OWN

    def _subscript(self, node: ast.Subscript) -> Value:
        value = item_at(self.value(node.value), self.value(node.slice))
        value = named_input(self._state, node.value, node.slice) or value
        return self._variables.kept(node) or cleaned(value, _last_piece(self._scope, node))

    def _call(self, node: ast.Call) -> Value:
        call = call_at(self._scope, node)
        callee = self.value(node.func)
        for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
            self.value(argument)
        if call is None or (
            isinstance(node.func, ast.Attribute) and request_data(self._scope, node.func)
        ):
            return callee
        value = result_of(self._state, call)
        if call.method in {"get", "pop"} and call.receiver and call.args:
            field = named_input(self._state, call.receiver, call.args[0])
            return self._variables.kept(node) or field or value
        return self._built(node, value) if call.method == "format" else value

    def _operation(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        value = combined(node.op, left, right)
        parent = self._scope.tree.parent(node)
        is_part = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add)
        return value if is_part or value.items else self._built(node, value)

    def _text(self, node: ast.JoinedStr) -> Value:
        return self._built(node, exposed(self._of_parts(node), Danger.KEY))

    def _field(self, node: ast.FormattedValue) -> Value:
        value = self._of_parts(node)
        if _NUMBER_FORMAT.search(text_of(self._scope, node.format_spec)):
            return cleaned(value, Danger.EVERY)
        return cleaned(value, Danger.LINE) if node.conversion == ord("r") else value

    def _built(self, node: ast.expr, value: Value) -> Value:
        """In a text, data cannot choose the host once that is written, nor be a whole statement."""
        if is_own(value) or (template := template_of(self._scope, node)).placeholders == (node,):
            return value
        start = template.text.partition(PLACEHOLDER)[0]
        is_open = template.placeholders and leaves_the_host_open(start)
        first = self._state.seen(template.placeholders[0]).origins if is_open else frozenset()
        rest = cleaned(Value(value.origins - first), Danger.HOST)
        whole = Value(rest.origins | (value.origins & first))
        return cleaned(whole, Danger.STATEMENT) if is_statement(template.text) else whole

    def _comparison(self, node: ast.Compare) -> Value:
        left, *others = [self.value(it) for it in (node.left, *node.comparators)]
        known = folded(type(node.ops[0]), left, others[0]) if len(others) == 1 else OWN
        return known if known.choices else OWN

    def _unary(self, node: ast.UnaryOp) -> Value:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            truth = truth_of(operand)
            return OWN if truth is None else Value(choices=(not truth,))
        is_negative = isinstance(node.op, ast.USub)
        return folded(ast.Sub, Value(choices=(0,)), operand) if is_negative else mixed([operand])

    def _logical(self, node: ast.BoolOp) -> Value:
        goes_on, mark, values = isinstance(node.op, ast.And), self._variables.mark(), []
        made = len(self._variables.assigned)
        for part in node.values:
            value = self.value(part)
            if truth_of(value) is not goes_on or part is node.values[-1]:
                values.append(value)
            if truth_of(value) is (not goes_on):
                break
            self.assume(part, goes_on)
        self._variables.undo(mark)
        self._variables.allow(self._variables.assigned[made:])
        return values[0] if len(values) == 1 else mixed(values)

    def _choice(self, node: ast.IfExp) -> Value:
        truth, values = truth_of(self.value(node.test)), []
        for outcome, branch in ((True, node.body), (False, node.orelse)):
            if truth in (None, outcome):
                mark = self._variables.mark()
                self.assume(node.test, outcome)
                values.append(self.value(branch))
                self._variables.undo(mark)
        return either(values[0], values[-1])

    def _sequence(self, node: ast.List | ast.Tuple) -> Value:
        items = [self.value(item) for item in node.elts]
        is_open = any(isinstance(item, ast.Starred) for item in node.elts)
        return Value(sequence(items).origins) if is_open else sequence(items)

    def _mapping(self, node: ast.Dict) -> Value:
        mapping = Value(items={})
        for key, item in zip(node.keys, node.values, strict=True):
            if key is None:
                mapping = mixed((mapping, self.value(item)))
            else:
                mapping = with_item(mapping, self.value(key), self.value(item))
        return mapping

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Value:
        mark = self._variables.mark()
        for clause in node.generators:
            self.value(clause.iter)
            self.assign(clause.target, iterated(self._state, clause.iter))
            for test in clause.ifs:
                self.value(test)
                self.assume(test, True)
        if isinstance(node, ast.DictComp):
            value = with_item(FIXED, mixed([self.value(node.key)]), self.value(node.value))
        else:
            value = Value(element_of(sequence([self.value(node.elt)])).origins)
        self._variables.undo(mark)
        return value

    def _lambda(self, node: ast.Lambda) -> Value:
        self._of_parts(node.args)
        mark = self._variables.mark()
        for parameter in self._scope.tree.find(node.args, ast.arg):
            self._variables.narrow(parameter.arg, ANYONES)
        self.value(node.body)
        self._variables.undo(mark)
        return OWN

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.value(node.value)
        self.assign(node.target, value)
        return value

    def _yielded(self, node: ast.Yield | ast.YieldFrom) -> Value:
        flow = self._state.flow
        flow.returned = mixed((flow.returned, self.value(node.value)))
        return UNKNOWN_DATA


def combined(operation: ast.operator, left: Value, right: Value) -> Value:
    if (
        isinstance(operation, ast.Add)
        and isinstance(left.items, tuple)
        and isinstance(right.items, tuple)
    ):
        return sequence([*left.items, *right.items])
    if isinstance(operation, ast.Mult):
        for side in (left, right):
            if side.items is not None or any(isinstance(it, str) for it in side.choices):
                return Value(side.origins)  # How often it is repeated adds nothing to it.
    value = folded(type(operation), left, right)
    has_number = any(isinstance(it, int | float) for it in (*left.choices, *right.choices))
    is_arithmetic = has_number and not isinstance(operation, ast.Mult | ast.Mod)
    return cleaned(value, Danger.EVERY) if is_arithmetic else value


def leaves_the_host_open(start: object) -> bool:
    """Whether what follows the start of an address can still choose its host."""
    return isinstance(start, str) and bool(_OPEN_HOST.fullmatch(start))


def _unpacked(
    scope: Scope, target: ast.Tuple | ast.List, value: Value
) -> Iterator[tuple[ast.expr, Value]]:
    source = getattr(scope.tree.parent(target), "value", None)
    is_plain = not any(isinstance(it, ast.Starred) for it in target.elts)
    for index, part in enumerate(target.elts):
        if is_plain and isinstance(value.items, tuple) and len(value.items) == len(target.elts):
            yield part, value.items[index]
        elif is_plain and isinstance(source, ast.Call | ast.Await):
            yield part, part_of(value, index)
        else:
            yield part, item_at(value, FIXED)


def _last_piece(scope: Scope, node: ast.Subscript) -> int:
    """What follows the last dot or slash of a name leads to no other folder."""
    call = call_at(scope, node.value)
    index = constant_of(scope, node.slice) if call else None
    if call is None or index not in (1, -1):
        return 0
    is_last = call.method == "rsplit" or (call.method in {"split", "rpartition"} and index == -1)
    is_cut = is_last and text_of(scope, call.argument(0)) in {".", "/"}
    return Danger.PATH if is_cut or call.name in {"os.path.splitext", "os.path.split"} else 0


def _shared_names(scope: Scope) -> frozenset[str]:
    inner = [it for nested in with_nested(scope)[1:] for it in nested.bindings.declared]
    return frozenset(scope.bindings.declared).union(inner)


_RULES: dict[type[ast.AST], Callable[[Evaluator, Any], Value]] = {
    ast.Constant: Evaluator._constant,
    ast.Name: Evaluator._name,
    ast.Attribute: Evaluator._attribute,
    ast.Subscript: Evaluator._subscript,
    ast.Call: Evaluator._call,
    ast.BinOp: Evaluator._operation,
    ast.JoinedStr: Evaluator._text,
    ast.FormattedValue: Evaluator._field,
    ast.Compare: Evaluator._comparison,
    ast.UnaryOp: Evaluator._unary,
    ast.BoolOp: Evaluator._logical,
    ast.IfExp: Evaluator._choice,
    ast.Dict: Evaluator._mapping,
    ast.Lambda: Evaluator._lambda,
    ast.NamedExpr: Evaluator._named,
    **dict.fromkeys((ast.List, ast.Tuple), Evaluator._sequence),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), Evaluator._yielded),
    **dict.fromkeys(COMPREHENSIONS, Evaluator._comprehension),
}
