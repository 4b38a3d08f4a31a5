"""Loops that go on where a lookup or the first match would do."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_node
from burnish.quality.semantic.calls import only_use, taker_of
from burnish.quality.semantic.conditions import test_around
from burnish.quality.semantic.loops import (
    FORS,
)
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import effective, label_of, path_of
from burnish.quality.semantic.types import type_of

LOOKUP = Rule(
    "linear-dict-lookup",
    "performance",
    "low",
    407,
    what="mapping searched key by key",
    why="A mapping finds a key in one step. Use `in`, `[]` or `get`.",
    bad="""\
def price(prices, name):
    for key, value in prices.items():
        if key == name:
            return value
    return None
""",
    good="def price(prices, name):\n    return prices.get(name)\n",
)


@on_node(LOOKUP, ast.For, ast.Compare)
def _key_by_key(scope: Scope, node: ast.For | ast.Compare) -> Flags:
    match node:
        case ast.For(
            target=ast.Tuple(elts=[ast.Name(id=key), _]),
            iter=ast.Call(func=ast.Attribute(attr="items")),
        ):
            match effective(node.body):
                case [
                    ast.If(test=ast.Compare(left=ast.Name(id=left), ops=[ast.Eq()]), orelse=[])
                ] if left == key:
                    yield Flag(node, "This loop looks for one key.")
        case ast.Compare(
            ops=[ast.In() | ast.NotIn()],
            comparators=[ast.Call(func=ast.Name(id="list"), args=[inner])],
        ):
            if label_of(inner) == "keys" or type_of(scope, inner) in {"dict", "set"}:
                yield Flag(node, "The copy into a list makes this search linear.")


EXIT = Rule(
    "missing-early-exit",
    "performance",
    "low",
    1050,
    what="search that goes on after its answer is known",
    why="The rest of the work changes nothing. Use `any`, `all` or `break`.",
    bad="""\
def has_error(rows):
    found = False
    for row in rows:
        if row.failed:
            found = True
    return found
""",
    good="def has_error(rows):\n    return any(row.failed for row in rows)\n",
    needs_whole="block",
)


@on_node(EXIT, *FORS)
def _no_break(_scope: Scope, node: ast.For) -> Flags:
    match effective(node.body):
        case [ast.If(body=body, orelse=[])]:
            match effective(body):
                case [ast.Assign(targets=[ast.Name()], value=ast.Constant(value=bool()))]:
                    yield Flag(node, "The loop goes on after the flag is set.")


@on_node(EXIT, ast.ListComp)
def _only_emptiness(scope: Scope, node: ast.ListComp) -> Flags:
    use = only_use(scope, node)
    taker = taker_of(scope, use)
    match scope.tree.parent(taker.node) if taker and taker.name == "len" else None:
        case ast.Compare(
            ops=[ast.Gt() | ast.Eq() | ast.NotEq()], comparators=[ast.Constant(value=0)]
        ):
            yield Flag(node, "The whole list is built to see whether it is empty.")
    if (taker and taker.name == "bool") or (
        use is node and test_around(scope.tree, node) is node and scope.tree.field(node) == "test"
    ):
        yield Flag(node, "The whole list is built to see whether it is empty.")


@on_node(EXIT, ast.Assign)
def _only_first(scope: Scope, node: ast.Assign) -> Flags:
    if not isinstance(node.value, ast.ListComp) or not node.value.generators[0].ifs:
        return
    tree = scope.tree
    reads = scope.bindings.reads.get(path_of(node.targets[0]), [])[:8] if scope.function else []
    uses = [tree.parent(read) for read in reads]
    firsts = [u for u in uses if isinstance(u, ast.Subscript) and constant_of(scope, u.slice) == 0]
    tests = [
        r
        for r, u in zip(reads, uses, strict=True)
        if tree.field(r) == "test" or isinstance(u, ast.UnaryOp)
    ]
    if firsts and tests and len(firsts) + len(tests) == len(reads):
        yield Flag(node.value, "Every match is collected to use the first; use `next`.")
