"""Recursion whose calls multiply."""

import ast
from collections import Counter

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_scope
from burnish.quality.semantic.calls import Call, own_calls
from burnish.quality.semantic.loops import hot_loop
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of

RECURSION = Rule(
    "exponential-recursion",
    "performance",
    "medium",
    407,
    what="recursion that solves the same cases again",
    why="The number of calls doubles with each step. Add `functools.cache`, or fill a table.",
    bad="def ways(n):\n    return 1 if n < 2 else ways(n - 1) + ways(n - 2)\n",
    good="""\
from functools import cache


@cache
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)
""",
)


def _steps_down(scope: Scope, call: Call) -> bool:
    """Whether a call's argument is a parameter made a little smaller."""
    for argument in call.args:
        match argument:
            case ast.BinOp(left=left, op=ast.Sub() | ast.Add()) if scope.parameter(left):
                return True
            case ast.Subscript(
                slice=ast.Slice(lower=ast.Constant(), upper=None)
                | ast.Slice(lower=None, upper=ast.UnaryOp())
            ):
                return True
    return False


def _remembers(scope: Scope) -> bool:
    tree = scope.tree
    stores = any(isinstance(node.ctx, ast.Store) for node in tree.all(ast.Subscript))
    looks_up = any(
        isinstance(node.ops[0], ast.In | ast.NotIn) and path_of(node.comparators[0])
        for node in tree.all(ast.Compare)
    )
    return stores or looks_up or bool(scope.function and scope.function.decorator_list)


def _descends(call: Call) -> bool:
    """Whether a call goes to a part of a structure, which no other call will visit."""
    return any(
        isinstance(arg, ast.Attribute) or label_of(arg) in {"child", "node", "item", "value"}
        for arg in call.args
    )


def _tries_each_step(scope: Scope, call: Call) -> bool:
    steps = [a.right for a in call.args if isinstance(a, ast.BinOp) and isinstance(a.op, ast.Sub)]
    return bool(hot_loop(scope, call.node)) and any(isinstance(step, ast.Name) for step in steps)


@on_scope(RECURSION)
def _exponential(scope: Scope) -> Flags:
    tree = scope.tree
    calls = [
        call
        for call in own_calls(scope)[:16]
        if _steps_down(scope, call)
        and not isinstance(tree.parent(call.node), ast.Expr | ast.YieldFrom)
    ]
    if not calls or _remembers(scope) or any(map(_descends, calls)):
        return
    statements = Counter(tree.statement(call.node) for call in calls)
    alternatives = all(isinstance(tree.parent(call.node), ast.IfExp) for call in calls)
    message = f"`{scope.name}` recomputes the same cases."
    if max(statements.values()) > 1 and not alternatives:
        yield Flag(calls[0].node, message)
    elif sum(isinstance(s, ast.Assign) for s in statements) > 1 or _tries_each_step(
        scope, calls[0]
    ):
        yield Flag(calls[0].node, message, "low")
