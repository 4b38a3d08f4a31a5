"""Arithmetic that is inexact, divides by zero or runs out of range."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import (
    Flag,
    Flags,
    UnitFlags,
    on_call,
    on_module,
    on_node,
)
from burnish.quality.semantic.calls import Call, call_at, methods_called
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.conditions import is_caught, tested_paths, tests_over
from burnish.quality.semantic.loops import loops_around
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import size_of, type_of
from burnish.quality.semantic.words import mentions, table

FLOAT = Rule(
    "float-equality",
    "reliability",
    "low",
    1077,
    codes=("RUF069",),
    in_tests=False,
    what="floats compared exactly",
    why="Rounding makes `0.1 + 0.2 == 0.3` false. Use `math.isclose`, or `Decimal` for money.",
    bad="def balanced(shares):\n    return sum(shares) == 1.0\n",
    good="import math\n\n\ndef balanced(shares):\n    return math.isclose(sum(shares), 1.0)\n",
)


@on_node(FLOAT, ast.Compare)
def _exact(scope: Scope, node: ast.Compare) -> Flags:
    sides = [node.left, node.comparators[0]]
    if not isinstance(node.ops[0], ast.Eq | ast.NotEq):
        return
    if "float" not in {type_of(scope, side) for side in sides} or _is_exact_on_purpose(*sides):
        return
    values = [constant_of(scope, side) for side in sides]
    origins = map(scope.follow, sides)
    computed = any(isinstance(o, ast.BinOp) or label_of(o) == "sum" for o in origins)
    if 0 not in values or (computed and any(isinstance(v, float) for v in values)):
        yield Flag(node, "Rounding can make equal amounts differ.")


def _is_exact_on_purpose(left: ast.expr, right: ast.expr) -> bool:
    """As with `float("inf")`, a rounded value, or `x != x` for NaN."""
    converted = {label_of(left), label_of(right)} & {"float", "round", "int"}
    return bool(converted) or path_of(left) == path_of(right) != ""


@on_call(FLOAT, "decimal.Decimal")
def _from_float(scope: Scope, call: Call) -> Flags:
    if isinstance(value := constant_of(scope, call.argument(0)), float) and not value.is_integer():
        yield Flag(call.node, "The float's rounding error is copied; pass a string.")


MONEY = Rule(
    "float-money",
    "reliability",
    "info",
    1339,
    what="money added up in floats",
    why="Most cents have no exact float, so totals drift. Use `Decimal` or whole cents.",
    bad='def total(rows):\n    return sum(float(row["price"]) for row in rows)\n',
    good="""\
from decimal import Decimal


def total(rows):
    return sum(Decimal(row["price"]) for row in rows)
""",
)
_MONEY = table("price amount balance cost salary subtotal")


def _float_money(scope: Scope) -> list[ast.AST]:
    calls = [c for c in scope.tree.all(ast.Call) if path_of(c.func) == "float" and c.args]
    found: list[ast.AST] = [call for call in calls if mentions(label_of(call.args[0]), _MONEY)]
    sums = [n for n in scope.tree.all(ast.AugAssign) if mentions(label_of(n.target), _MONEY)]
    return found + [node for node in sums if type_of(scope, node.value) == "float"]


@on_module(MONEY)
def _money(module: SemanticModel) -> UnitFlags:
    # The choice of type is made once, so it is one finding however often the file relies on it.
    places = [(unit, nodes[0]) for unit, nodes in module.each(_float_money).items() if nodes]
    for unit, node in places[:1]:
        yield unit, Flag(node, "An amount of money is held in a float.")


EMPTY = Rule(
    "empty-division",
    "reliability",
    "low",
    369,
    what="division by a count that can be zero",
    why="Empty input raises `ZeroDivisionError`. Handle that case first.",
    bad="def mean(values):\n    return sum(values) / len(values)\n",
    good="def mean(values):\n    return sum(values) / len(values) if values else 0.0\n",
)


def _count_parts(scope: Scope, divisor: ast.expr) -> list[ast.AST]:
    """If a divisor is a count, the values whose test would show that it is not zero."""
    tree, origin = scope.tree, scope.follow(divisor)
    count = call_at(scope, origin)
    if count and count.name in {"len", "sum"} and count.args:
        counted = count.args[0]
        parts = [divisor, *tree.walk(counted), *tree.walk(scope.follow(counted))]
        # A filter can leave nothing even of a collection that was checked.
        filtered = any(isinstance(part, ast.comprehension) and part.ifs for part in parts)
        return [] if size_of(scope, counted) else [divisor, counted] if filtered else parts
    if isinstance(origin, ast.BinOp) and isinstance(origin.op, ast.Add):
        sides = [origin.left, origin.right]
        return [divisor, *sides] if all(mentions(label_of(s), _TALLIES) for s in sides) else []
    return [divisor] if isinstance(divisor, ast.Name) and _counts_from_zero(scope, divisor) else []


_TALLIES = table("hits misses passed failed wins losses successes failures count")
_CHECKING = table("check validate require ensure")


@on_node(EMPTY, ast.BinOp)
def _divided(scope: Scope, node: ast.BinOp) -> Flags:
    if not isinstance(node.op, ast.Div | ast.FloorDiv) or scope.name.startswith("_"):
        return
    tree = scope.tree
    parts = [] if loops_around(scope, node) else _count_parts(scope, node.right)
    paths = {path_of(part) for part in parts} - {"", "self", "len"}
    if (
        not parts
        or paths & tree.get(tested_paths)
        or is_caught(tree, node, table("ZeroDivisionError"))
    ):
        return
    if not any(mentions(method, _CHECKING) for method in scope.get(methods_called)):
        yield Flag(node, f"{tree.quote(node.right)} is zero for empty input.")


def _counts_from_zero(scope: Scope, name: ast.Name) -> bool:
    bindings = scope.bindings.reaching(name)
    starts = [constant_of(scope, b.value) for b in bindings if b.kind != "augment"]
    return len(bindings) > 1 and starts == [0]


BOUND = Rule(
    "off-by-one",
    "reliability",
    "medium",
    193,
    what="index past the end",
    why="The last valid index is one less than the length, so this raises `IndexError`.",
    bad="def steps(values):\n    return [values[i + 1] - values[i] for i in range(len(values))]\n",
    good="""\
from itertools import pairwise


def steps(values):
    return [after - before for before, after in pairwise(values)]
""",
)


def _past_length(scope: Scope, node: ast.expr, path: str) -> int | None:
    """By how much an expression exceeds the length of a collection."""
    match node:
        case ast.Call(func=ast.Name(id="len"), args=[subject]) if path_of(subject) == path:
            return 0
        case ast.BinOp(
            left=ast.Call() | ast.Name() as left, op=ast.Add(), right=ast.Constant(value=int(more))
        ):
            base = _past_length(scope, left, path)
            return None if base is None else base + more
        case ast.Name() if end := _range_end(scope, node):
            stop = _past_length(scope, end, path)
            return None if stop is None else stop - 1
    return None


def _range_end(scope: Scope, counter: ast.Name) -> ast.expr | None:
    """The end of the `range` that a variable runs through, if no test can hold it back."""
    tree = scope.tree
    if counter.id in tree.get(tested_paths):
        jumps = tree.all(ast.Break, ast.Continue, ast.BoolOp)
        if jumps or tests_over(tree, counter):
            return None
    bindings = scope.bindings.reaching(counter)
    if len(bindings) != 1 or bindings[0].kind != "item":
        return None
    counted = call_at(scope, bindings[0].value)
    if not counted or counted.name != "range" or len(counted.args) not in {1, 2}:
        return None
    return None if isinstance(counted.args[-1], ast.Name) else counted.args[-1]


@on_node(BOUND, ast.Subscript)
def _past_end(scope: Scope, node: ast.Subscript) -> Flags:
    path = path_of(node.value)
    if (
        not path
        or not isinstance(node.ctx, ast.Load)
        or any(
            c.how in {"append", "insert", "extend"}
            for c in scope.tree.get(changes_of).get(path, [])[:16]
        )
    ):
        return
    excess = _past_length(scope, node.slice, path)
    if excess is not None and excess >= 0 and not is_caught(scope.tree, node, table("IndexError")):
        yield Flag(node, f"This index reaches past the end of `{path}`.")
