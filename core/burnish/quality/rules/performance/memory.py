"""Data that is held or sorted without need."""

import ast

from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_call, on_module, on_node
from burnish.quality.semantic.calls import Call, call_at, method_on, only_use, taker_of
from burnish.quality.semantic.changes import SHRINKING, changes_of
from burnish.quality.semantic.loops import hot_loop
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

EXTREME = Rule(
    "sort-for-extreme",
    "performance",
    "low",
    1176,
    codes=("FURB192",),
    what="sort for one item",
    why="`min` and `max` need one pass and no copy; `heapq.nlargest` finds the first few.",
    bad="def cheapest(prices):\n    return sorted(prices)[0]\n",
    good="def cheapest(prices):\n    return min(prices)\n",
)


@on_call(EXTREME, "sorted")
def _sorted(scope: Scope, call: Call) -> Flags:
    parent = scope.tree.parent(call.node)
    name = path_of(parent.targets[0]) if isinstance(parent, ast.Assign) and scope.function else ""
    uses = [scope.tree.parent(read) for read in scope.bindings.reads.get(name, [])[:8]] or [parent]
    picks = [use.slice for use in uses if isinstance(use, ast.Subscript)]
    if len(picks) < len(uses):
        return
    if all(constant_of(scope, pick) in (0, -1) for pick in picks):
        yield Flag(call.node, "Everything is sorted to take one end; use `min` or `max`.")
    elif all(isinstance(p, ast.Slice) and p.upper and not p.lower for p in picks):
        yield Flag(call.node, "Everything is sorted to take a few; use `heapq`.", "info")


@on_call(EXTREME, ".sort")
def _sorted_in_place(scope: Scope, call: Call) -> Flags:
    after = next(scope.tree.following(scope.tree.statement(call.node)), None)
    match after.value if isinstance(after, ast.Return) else None:
        case ast.Subscript(value=ast.Name(id=name), slice=pick) if name == path_of(call.receiver):
            if constant_of(scope, pick) in (0, -1):
                yield Flag(call.node, "Everything is sorted to take one end; use `min` or `max`.")


WHOLE = Rule(
    "whole-file-read",
    "performance",
    "low",
    400,
    codes=("FURB129",),
    what="file read whole to go through it once",
    why="Memory grows with the file. Iterate over the file, or read it in blocks.",
    bad='def errors(file):\n    return sum("ERROR" in line for line in file.readlines())\n',
    good='def errors(file):\n    return sum("ERROR" in line for line in file)\n',
)


def _read_in_order(scope: Scope, lines: ast.Call) -> bool:
    """Whether a list of lines is gone through once, counted or cut, and nothing else."""
    tree = scope.tree
    targets = getattr(tree.parent(lines), "targets", [None]) if scope.function else [None]
    uses: list[ast.expr] = [*scope.bindings.reads.get(path_of(targets[0]), [])[:8]] or [lines]
    takers = [getattr(taker_of(scope, use), "name", "") for use in uses]
    passes = sum(tree.field(use) == "iter" for use in uses) + takers.count("enumerate")
    is_cut = len(uses) == 1 and isinstance(tree.parent(uses[0]), ast.Subscript)
    return is_cut or (passes <= 1 and passes + takers.count("len") == len(uses))


@on_call(WHOLE, ".readlines")
def _all_lines(scope: Scope, call: Call) -> Flags:
    if call.args or not call.receiver or not _read_in_order(scope, call.node):
        return
    file = scope.tree.text(call.receiver)
    origin = call_at(scope, scope.follow(call.receiver))
    in_one_go = isinstance(scope.tree.parent(call.node), ast.comprehension) and not any(
        scope.tree.find(scope.tree.statement(call.node), ast.GeneratorExp)
    )
    is_file = file and origin and origin.name == "open" and in_one_go
    yield Flag(
        call.node,
        "All lines are held in memory at once.",
        rewrite=(call.node, file) if is_file else None,
    )


@on_call(WHOLE, ".read .read_text .read_bytes")
def _whole(scope: Scope, call: Call) -> Flags:
    if call.args or not call.receiver:
        return
    use = only_use(scope, call.node)
    taker, split = taker_of(scope, use), method_on(scope, use)
    by_line = split and (split.method == "splitlines" or label_of(split.argument(0)) == "\n")
    if taker and taker.name.startswith("hashlib."):
        yield Flag(call.node, "The whole file is held in memory to hash it.", "info")
    elif split and by_line and _read_in_order(scope, split.node):
        yield Flag(
            call.node,
            "All lines are held in memory at once.",
            "info" if call.method == "read_text" else None,
        )


@on_call(WHOLE, ".read")
def _passed_on_whole(scope: Scope, call: Call) -> Flags:
    use = only_use(scope, call.node)
    taker, counter = taker_of(scope, use), method_on(scope, use)
    if call.arguments or not call.receiver:
        return
    if taker and taker.method == "write":
        yield Flag(call.node, "All of it is held in memory; use `shutil.copyfileobj`.")
    elif counter and counter.method == "count":
        yield Flag(call.node, "All of it is held in memory to count.")


LIST = Rule(
    "needless-list",
    "performance",
    "low",
    1176,
    codes=("C419", "RUF015"),
    what="list built to be used once",
    why="A generator needs no memory, and can stop early.",
    bad="def any_late(orders):\n    return any([order.late for order in orders])\n",
    good="def any_late(orders):\n    return any(order.late for order in orders)\n",
    overlaps="needless-copy",
)


def _without_brackets(scope: Scope, node: ast.expr, taker: Call) -> tuple[ast.expr, str] | None:
    text = scope.tree.text(node)
    is_sole = text.startswith("[") and scope.tree.text(taker.node).endswith(f"({text})")
    # `any` and `all` would skip the side effects of later items.
    has_effects = scope.tree.find(node, ast.Call, ast.NamedExpr)
    # None of the reducers takes an asynchronous generator.
    return (node, text[1:-1]) if is_sole and not has_effects and "async" not in text else None


def _used_once(scope: Scope, node: ast.expr) -> Flags:
    use = only_use(scope, node)
    taker, parent = taker_of(scope, use), scope.tree.parent(use)
    if scope.tree.find(node, ast.Await) or hot_loop(scope, use) is not hot_loop(scope, node):
        return
    if isinstance(parent, ast.Subscript) and constant_of(scope, parent.slice) == 0:
        yield Flag(node, "The whole list is built for its first item; use `next`.")
    elif taker and taker.name == "len" and use is node:
        yield Flag(node, "The list is built only to count its items.", "info")
    elif taker and taker.name in _REDUCERS and len(taker.args) == 1:
        rewrite = _without_brackets(scope, node, taker)
        # `any` and `all` stop early: before a later error, or with an iterator half used.
        reads_all = taker.name in ("sum", "min", "max")
        is_safe = reads_all and not scope.tree.find(scope.tree.statement(node), ast.JoinedStr)
        message, severity = f"`{taker.name}` needs no list.", _REDUCERS[taker.name]
        yield Flag(node, message, severity, rewrite, rewrite_is_safe=is_safe)


_REDUCERS: dict[str, Severity] = {
    "any": "low",
    "all": "low",
    "sum": "info",
    "min": "info",
    "max": "info",
}


@on_node(LIST, ast.ListComp)
def _needless_comprehension(scope: Scope, node: ast.ListComp) -> Flags:
    return _used_once(scope, node)


@on_call(LIST, "list")
def _needless_copy(scope: Scope, call: Call) -> Flags:
    if call.args:
        yield from _used_once(scope, call.node)


CACHE = Rule(
    "unbounded-cache",
    "performance",
    "low",
    770,
    codes=("B019",),
    what="cache that only grows",
    why="A long-running process keeps every entry. Set a size, as with `lru_cache(maxsize=...)`.",
    bad="""\
_cache = {}


def page(url, fetch):
    if url not in _cache:
        _cache[url] = fetch(url)
    return _cache[url]
""",
    good="""\
from functools import lru_cache


@lru_cache(maxsize=256)
def page(url, fetch):
    return fetch(url)
""",
)
_CACHES = table("cache cached memo history")


def _is_shared_cache(scope: Scope, path: str) -> bool:
    is_global = scope.facts.symbol(path) and path not in scope.bindings.local
    if not (path.startswith("self.") or is_global):
        return False
    label = path.rpartition(".")[2]
    return mentions(label, _CACHES) or (mentions(scope.owner, _CACHES) and label != path)


def _cache_changes(scope: Scope) -> tuple[dict[str, ast.expr], set[str]]:
    """The shared caches that a function fills, and those that it empties."""
    filled, emptied = {}, set()
    for path, changes in scope.tree.get(changes_of).items() if scope.function else ():
        if not _is_shared_cache(scope, path):
            continue
        for change in changes:
            if change.how in SHRINKING or (change.how == "rebind" and scope.name != "__init__"):
                emptied.add(path.rpartition(".")[2])
            elif change.how in {"store", "setdefault", "append"}:
                filled[path] = change.node
    return filled, emptied


@on_module(CACHE)
def _growing(module: SemanticModel) -> UnitFlags:
    changes = module.each(_cache_changes)
    done = {label for _, emptied in changes.values() for label in emptied}
    for unit, (filled, _) in changes.items():
        for path, node in filled.items():
            label = path.rpartition(".")[2]
            symbol = module.symbol(path) or module.attribute(f"{unit.owner}.{label}")
            if label not in done and symbol and symbol.type in {"dict", "list"}:
                done.add(label)
                yield unit, Flag(node, f"Nothing is ever removed from `{path}`.", "info")


@on_node(CACHE, ast.FunctionDef)
def _cached_method(scope: Scope, node: ast.FunctionDef) -> Flags:
    if node is scope.function and "self" in scope.bindings.local:
        for decorator in node.decorator_list:
            if label_of(decorator) in {"cache", "lru_cache"}:
                yield Flag(decorator, "This cache keeps instances alive.", "info")


ROWS = Rule(
    "row-by-row",
    "performance",
    "low",
    1176,
    what="data frame handled one row at a time",
    why="Each row becomes a Python object. An operation on whole columns is far faster.",
    bad='def total(frame):\n    return sum(row["price"] for _, row in frame.iterrows())\n',
    good='def total(frame):\n    return frame["price"].sum()\n',
)


@on_call(ROWS, ".iterrows .apply")
def _rows(scope: Scope, call: Call) -> Flags:
    if call.method == "iterrows" or constant_of(scope, call.keywords.get("axis")) == 1:
        yield Flag(call.node, f"`{call.method}` runs Python code for each row.")
