"""Searches that go through a whole collection where a lookup would do."""

import ast

from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, call_at, summary_of, taker_of
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.loops import (
    hot_loop,
    is_invariant,
    is_rebound,
    is_short,
    is_small,
    item_names,
    loops_around,
    source_of,
)
from burnish.quality.semantic.names import symbol_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import COLLECTIONS, label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

SEARCH = Rule(
    "linear-search-in-loop",
    "performance",
    "low",
    407,
    what="list searched for each item",
    why="Each search reads the list again, so the time grows with the square of the data. Build "
    "a set, a dict or a `Counter` once.",
    bad="""\
def known(names: list[str], members: list[str]):
    return [name for name in names if name in members]
""",
    good="""\
def known(names: list[str], members: list[str]):
    lookup = set(members)
    return [name for name in names if name in lookup]
""",
)


def _search_cost(scope: Scope, searched: ast.expr, loop: ast.AST) -> Severity | None:
    """How sure it is that searching a collection in a loop is quadratic."""
    if is_small(scope, searched) or isinstance(searched, COLLECTIONS):
        return None
    if path_of(searched):
        return None if is_rebound(scope, searched, loop) else _cost_by_type(scope, searched)
    call = call_at(scope, searched)
    is_list = type_of(scope, searched) == "list" or (call and call.method == "values")
    is_slice = isinstance(searched, ast.Subscript)
    return "low" if is_list and (is_slice or not _varies(scope, searched, loop)) else None


def _cost_by_type(scope: Scope, variable: ast.expr) -> Severity | None:
    kind = type_of(scope, variable)
    if kind in {"list", "deque", "sequence"} or (kind == "tuple" and symbol_of(scope, variable)):
        return "low"
    parameter = scope.parameter(variable)
    untyped = parameter and not parameter.annotation and not kind
    return "info" if untyped and _may_be_list(scope, variable) else None


def _varies(scope: Scope, node: ast.AST, loop: ast.AST) -> bool:
    items = item_names(scope, loop)
    return any(
        n.id in items or (is_rebound(scope, n, loop) and not scope.bindings.owned(n))
        for n in scope.tree.find(node, ast.Name)
    )


_NO_LIST = table(
    "text line string s chars alphabet vowels set map mapping dict index lookup cache table "
    "graph seen visited memo kwargs args row record content"
)


def _may_be_list(scope: Scope, name: ast.expr) -> bool:
    """Whether neither a parameter's name nor its uses suggest a mapping, a set or a string."""
    label = label_of(name)
    parents = [scope.tree.parent(read) for read in scope.bindings.reads[label][:16]]
    keyed = any(isinstance(parent, ast.Subscript | ast.Attribute) for parent in parents)
    return not keyed and not mentions(label, _NO_LIST)


@on_node(SEARCH, ast.Compare)
def _membership(scope: Scope, node: ast.Compare) -> Flags:
    if not isinstance(node.ops[0], ast.In | ast.NotIn) or isinstance(node.left, ast.Constant):
        return
    searched, tree = node.comparators[0], scope.tree
    if loop := hot_loop(scope, node):
        if severity := _search_cost(scope, searched, loop):
            yield Flag(node, f"Each round searches {tree.quote(searched)}; use a set.", severity)
    elif symbol_of(scope, searched) and type_of(scope, searched) == "list":
        changes = tree.get(changes_of).get(path_of(searched), [])
        if any(change.how == "append" for change in changes):
            yield Flag(node, f"Each call searches the growing {tree.quote(searched)}.", "low")


@on_call(SEARCH, ".index .count .remove")
def _searching_method(scope: Scope, call: Call) -> Flags:
    loop = hot_loop(scope, call.node)
    if (
        not loop
        or not call.receiver
        or len(call.args) != 1
        or isinstance(call.args[0], ast.Constant)
    ):
        return
    severity = _search_cost(scope, call.receiver, loop)
    untyped = not type_of(scope, call.receiver) or call.method == "count"
    if not severity and untyped and call.method != "remove" and path_of(call.receiver):
        severity = (
            None
            if is_small(scope, call.receiver) or is_rebound(scope, call.receiver, loop)
            else "low"
        )
    if severity:
        yield Flag(call.node, f"`{call.method}` reads the whole list in each round.", severity)


@on_node(SEARCH, ast.keyword)
def _searching_key(scope: Scope, node: ast.keyword) -> Flags:
    if node.arg != "key" or not isinstance(node.value, ast.Attribute):
        return
    if node.value.attr in {"count", "index"} and not is_small(scope, node.value.value):
        yield Flag(node.value, f"`{node.value.attr}` reads the whole list for each item.")


QUEUE = Rule(
    "list-as-queue",
    "performance",
    "low",
    407,
    what="list changed at its front",
    why="Every other item moves each time. Use `collections.deque`.",
    bad="def drain(jobs):\n    while jobs:\n        jobs.pop(0).run()\n",
    good="def drain(jobs):\n    while jobs:\n        jobs.popleft().run()\n",
)


@on_call(QUEUE, ".pop .insert")
def _front(scope: Scope, call: Call) -> Flags:
    first, receiver = call.argument(0), call.receiver
    if not receiver or not isinstance(first, ast.Constant) or first.value != 0:
        return
    kind, loop = type_of(scope, receiver), hot_loop(scope, call.node)
    repeated = (
        not is_rebound(scope, receiver, loop)
        if loop
        else kind == "list" and symbol_of(scope, receiver)
    )
    if repeated and kind in {"list", ""} and path_of(receiver) != "sys.path":
        yield Flag(call.node, f"`{call.method}` at the front moves every other item.")


JOIN = Rule(
    "nested-loop-join",
    "performance",
    "low",
    407,
    what="collections matched by comparing every pair",
    why="The time is the product of their sizes. Index one of them in a dict.",
    bad="""\
def match(orders, users):
    return [(o, u) for o in orders for u in users if o.user_id == u.id]
""",
    good="""\
def match(orders, users):
    by_id = {user.id: user for user in users}
    return [(order, by_id[order.user_id]) for order in orders]
""",
)


def _inner_loop(scope: Scope, node: ast.AST) -> tuple[frozenset[str], ast.expr, ast.AST] | None:
    """The variables and the source of the loop around a node, and a loop around that one."""
    loops = loops_around(scope, node)
    if not loops or is_short(scope, loops[0]):
        return None
    generators = getattr(loops[0], "generators", [])
    if len(generators) > 1:
        last = generators[-1]
        return frozenset(n.id for n in scope.tree.find(last.target, ast.Name)), last.iter, loops[0]
    source, outer = source_of(loops[0]), hot_loop(scope, loops[0])
    return (item_names(scope, loops[0]), source, outer) if source and outer else None


def _is_rescanned(scope: Scope, compare: ast.Compare, source: ast.expr, outer: ast.AST) -> bool:
    """Whether an inner loop goes through the same items in each round of the outer one."""
    counted = label_of(source) if isinstance(source, ast.Call) else ""
    if counted not in {"range", "enumerate"} and not isinstance(source, ast.Subscript):
        return not _varies(scope, source, outer) and not is_small(scope, source)
    # Two collections compared by position usually fill a table, which does need every pair.
    indexed = {
        node.value.id
        for node in scope.tree.find(compare, ast.Subscript)
        if isinstance(node.value, ast.Name)
    }
    return len(indexed) == 1 if counted == "range" else True


def _is_counted(scope: Scope, test: ast.Compare) -> bool:
    """Whether a test filters a comprehension that is only counted, as to find a rank."""
    loops = loops_around(scope, test) if scope.tree.field(test) == "ifs" else []
    return bool(loops) and getattr(taker_of(scope, loops[0]), "name", "") in {"sum", "len"}


@on_node(JOIN, ast.Compare)
def _join(scope: Scope, node: ast.Compare) -> Flags:
    is_rank = isinstance(node.ops[0], ast.Gt | ast.Lt) and _is_counted(scope, node)
    found = _inner_loop(scope, node) if is_rank or isinstance(node.ops[0], ast.Eq) else None
    if not found:
        return
    items, source, outer = found
    names = scope.tree.find(node, ast.Name)
    uses_outer = any(n.id not in items and is_rebound(scope, n, outer) for n in names)
    if (
        uses_outer
        and any(n.id in items for n in names)
        and _is_rescanned(scope, node, source, outer)
    ):
        yield Flag(node, "Every pair is compared; index or sort one side first.")


@on_call(JOIN, "*")
def _scanning_call(scope: Scope, call: Call) -> Flags:
    summary = summary_of(scope, call)
    loop = hot_loop(scope, call.node) if summary and summary.scans else None
    if loop and not is_invariant(scope, call.node, loop):
        yield Flag(call.node, f"`{call.method}` scans a whole collection in each round.")


REPEATED_LOOKUP = Rule(
    "repeated-lookup",
    "performance",
    "info",
    1176,
    what="lookup of a value that the loop can give",
    why="Each item is found twice, or fetched and not used.",
    bad="""\
def show(prices):
    for name, price in prices.items():
        print(name, price, prices[name] * 2)
""",
    good="""\
def show(prices):
    for name, price in prices.items():
        print(name, price, price * 2)
""",
    codes=("PLC0206", "PLR1733", "PLR1736", "PERF102"),
    in_tests=False,
    needs_whole="block",
)
