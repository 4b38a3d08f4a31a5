"""Paths through a function that go wrong: without a value, or without an end."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_node, on_scope
from burnish.quality.semantic.calls import calls_in, own_calls
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.conditions import (
    caught_by,
    handler_around,
    in_finally,
    tests_over,
    tries_around,
)
from burnish.quality.semantic.flow import Graph, falls_off, is_forever, reachable
from burnish.quality.semantic.liveness import unbound_reads
from burnish.quality.semantic.loops import is_pure, own_jumps
from burnish.quality.semantic.scope import Scope, captured_names
from burnish.quality.semantic.tree import effective, is_none, label_of, path_of

UNBOUND = Rule(
    "possibly-unbound",
    "reliability",
    "low",
    457,
    what="variable that some path leaves without a value",
    why="That path ends in `UnboundLocalError`. Give it a value on each, or leave early.",
    bad="def fee(member):\n    if member:\n        amount = 5\n    return amount\n",
    good="def fee(member):\n    return 5 if member else 9\n",
    needs_whole="block",
    overlaps="undefined-name",
)


def _conditions(scope: Scope, node: ast.AST) -> set[tuple[ast.expr, str]]:
    tests = tests_over(scope.tree, node)
    return {(test, name.id) for test in tests for name in scope.tree.find(test, ast.Name)[:8]}


def _is_correlated(scope: Scope, read: ast.Name) -> bool:
    """Whether the read is under a condition that an assignment's own may imply."""
    tree = scope.tree
    mine = _conditions(scope, read)
    names = {name for _, name in mine}
    for binding in scope.bindings.local[read.id][:8]:
        theirs = {name for _, name in _conditions(scope, binding.node) - mine}
        beside = {
            n.id
            for s in tree.block(tree.statement(binding.node))[:16]
            for n in tree.find(s, ast.Name)[:4]
            if isinstance(n.ctx, ast.Store)
        }
        if names & (theirs | beside) or isinstance(tree.parent(binding.node), ast.NamedExpr):
            return True
    return False


@on_scope(UNBOUND)
def _unbound(scope: Scope) -> Flags:
    if not scope.function:
        return
    tree, seen = scope.tree, set()
    for read in sorted(unbound_reads(tree), key=tree.position.__getitem__):
        if read.id in seen:
            continue
        seen.add(read.id)
        in_header = tree.position[read] >= tree.end(scope.function.body[-1])
        if not in_header and not _is_provided_for(scope, read):
            yield Flag(read, f"`{read.id}` has no value on some path to here.")


def _is_provided_for(scope: Scope, read: ast.Name) -> bool:
    """Whether the code catches the failure of a read, or is unlikely to take the path to it."""
    tree, first = scope.tree, scope.bindings.local[read.id][0]
    handlers = (handler for attempt in tries_around(tree, read) for handler in attempt.handlers)
    if any(caught_by(handler) & {"NameError", "UnboundLocalError"} for handler in handlers):
        return True
    if first.kind == "item" and label_of(first.value) == "range":
        return True
    if not in_finally(tree, read) and _is_correlated(scope, read):
        return True
    return bool(handler_around(tree, read)) and not (
        tests_over(tree, first.node) or any(tries_around(tree, first.node))
    )


RETURNS = Rule(
    "inconsistent-return",
    "reliability",
    "low",
    394,
    codes=("RET503",),
    what="function that returns a value on some paths only",
    why="The others give None without saying so. Return or raise on each.",
    bad="""\
def sign(number):
    if number > 0:
        return "+"
    if number < 0:
        return "-"
""",
    good="""\
def sign(number):
    if number > 0:
        return "+"
    return "-" if number < 0 else ""
""",
    needs_whole="function",
)


@on_scope(RETURNS)
def _returns(scope: Scope) -> Flags:
    tree, function = scope.tree, scope.function
    values = [node.value for node in tree.all(ast.Return) if node.value and not is_none(node.value)]
    if (
        not function
        or not values
        or tree.all(ast.Yield, ast.YieldFrom)
        or isinstance(function.body[-1], ast.Match)
    ):
        return
    if scope.name not in {"__exit__", "__aexit__"} and falls_off(tree):
        yield Flag(function, f"One path through `{scope.name}` ends without a `return`.")


ENDLESS = Rule(
    "endless-loop",
    "reliability",
    "medium",
    835,
    what="loop that cannot end",
    why="Nothing on the way round changes its condition, so the program hangs.",
    bad="""\
def total(limit):
    index = result = 0
    while index < limit:
        result += index
    return result
""",
    good="def total(limit):\n    return sum(range(limit))\n",
    needs_whole="block",
)


def _deciding_names(scope: Scope, test: ast.expr) -> set[str]:
    """The variables of a condition, if only this function's own statements can change it."""
    tree = scope.tree
    names = {name.id for name in tree.find(test, ast.Name)} - {"len"}
    shared = scope.bindings.declared | tree.get(captured_names)
    opaque = tree.find(test, ast.Attribute, ast.NamedExpr, ast.Subscript) or any(
        call.name != "len" for call in calls_in(scope, test)
    )
    return set() if opaque or names & shared or not names <= scope.bindings.local.keys() else names


def _is_lent(scope: Scope, loop: ast.While, names: set[str]) -> bool:
    """Whether a call in the loop, or a thread that it waits for, may change a tested collection."""
    if isinstance(loop.test, ast.Compare) and not scope.tree.find(loop.test, ast.Call):
        return False
    calls = [call for call in calls_in(scope, loop) if not is_pure(call)]
    values = map(scope.follow, scope.tree.find(loop.test, ast.Name))
    may_be_shared = not all(isinstance(value, ast.Constant) for value in values)
    return any(
        not call.receiver
        or (may_be_shared and call.method in {"wait", "sleep"})
        or {*names, "self"}.intersection(map(path_of, [call.receiver, *call.args]))
        for call in calls
    )


def _skipped_steps(scope: Scope, loop: ast.While, changes: list[ast.expr]) -> Flags:
    tree = scope.tree
    if not all(isinstance(tree.parent(change), ast.AugAssign) for change in changes):
        return
    moves = [*changes, *(call.node for call in calls_in(scope, loop) if not is_pure(call))]
    first = min(tree.position[move] for move in moves)
    for jump in own_jumps(tree, loop, ast.Continue):
        if tree.position[jump] < first and len(effective(tree.block(jump))) == 1:
            yield Flag(jump, "This skips the step that moves the loop on.")


@on_node(ENDLESS, ast.While)
def _endless(scope: Scope, node: ast.While) -> Flags:
    tree = scope.tree
    if not scope.function or tree.find(node, ast.Yield, ast.YieldFrom, ast.Await):
        return
    names = _deciding_names(scope, node.test)
    if changes := [change.node for name in names for change in changes_in(tree, node, name)]:
        yield from _skipped_steps(scope, node, changes)
        return
    if (
        own_jumps(tree, node, ast.Break)
        or tree.find(node, ast.Return, ast.Raise)
        or any(tries_around(tree, node))
    ):
        return
    idles = is_forever(node) and not tree.find(node, ast.Call, ast.Subscript)
    if idles or (names and not _is_lent(scope, node, names)):
        yield Flag(node, "Nothing in this loop can end it.")


RECURSION = Rule(
    "endless-recursion",
    "reliability",
    "high",
    674,
    what="function that always calls itself",
    why="With no base case it ends in `RecursionError`.",
    bad="def factorial(n):\n    return n * factorial(n - 1)\n",
    good="def factorial(n):\n    return n * factorial(n - 1) if n else 1\n",
    needs_whole="block",
)


def _is_optional(parent: ast.AST, field: str) -> bool:
    return field in {"elt", "ifs", "key"} or isinstance(
        parent, ast.IfExp | ast.BoolOp | ast.Lambda | ast.DictComp
    )


@on_scope(RECURSION)
def _recursive(scope: Scope) -> Flags:
    tree = scope.tree
    calls = [call.node for call in own_calls(scope) if not tree.climb(call.node, _is_optional)]
    if isinstance(scope.function, ast.AsyncFunctionDef):
        calls = [call for call in calls if isinstance(tree.parent(call), ast.Await)]
    if not calls or not scope.function or scope.function.decorator_list:
        return
    if any(map(tree.all, (ast.Yield, ast.YieldFrom, ast.Try, ast.Raise, ast.If))):
        return
    graph = tree.get(Graph)
    ends = reachable(graph.entry, frozenset(map(tree.statement, calls)))
    if not {graph.returned, graph.fell_off}.intersection(ends):
        yield Flag(calls[0], f"Every path through `{scope.name}` calls it again.")


@on_scope(RECURSION)
def _own_property(scope: Scope) -> Flags:
    decorators = scope.function.decorator_list if scope.function else []
    for kind in map(label_of, decorators):
        access = {"property": ast.Load, "setter": ast.Store}.get(kind)
        for node in scope.tree.all(ast.Attribute) if access else ():
            is_own = path_of(node) == f"self.{scope.name}" and type(node.ctx) is access
            is_sure = not scope.tree.climb(node, _is_optional) and not tests_over(scope.tree, node)
            if is_own and is_sure and not scope.tree.all(ast.Try):
                yield Flag(node, f"`self.{scope.name}` runs this very method again.")
