"""Locks, and the state that threads share."""

import ast
from itertools import product

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_call, on_module, on_node
from burnish.quality.semantic.calls import Call, calls_of, methods_called
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.conditions import WITHS, tests_over
from burnish.quality.semantic.locks import LOCKS, lock_name, locks_held
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.names import local_part, name_of
from burnish.quality.semantic.releases import Release, release_of
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.words import mentions, table

RELEASE = Rule(
    "lock-not-released",
    "reliability",
    "medium",
    667,
    what="lock not released on every path",
    why="The next thread to ask for it waits for ever. Use `with lock:`.",
    bad="""\
def add(lock, store, item):
    lock.acquire()
    store.save(item)
    lock.release()
""",
    good="def add(lock, store, item):\n    with lock:\n        store.save(item)\n",
    needs_whole="function",
)


@on_call(RELEASE, ".acquire")
def _acquired(scope: Scope, call: Call) -> Flags:
    path, statement = path_of(call.receiver), scope.tree.statement(call.node)
    if not path or not isinstance(statement, ast.Expr) or not scope.function:
        return
    after = scope.tree.position[call.node]
    releases = [
        node
        for node in scope.ask(_releases, path, list[ast.Call]())
        if scope.tree.position[node] > after
    ][:8]
    release = release_of(scope, statement, releases)
    if release is Release.NEVER or release is Release.ALWAYS:
        return  # With no release here, the lock is meant to outlive the call.
    if release is Release.NOT_ON_SOME_PATH and mentions(scope.name, table("acquire")):
        return  # Its caller is to release the lock.
    if any(_is_paired(scope, call.node, node) for node in releases):
        release = Release.NOT_ON_ERROR  # It is released under the test that it was taken under.
    yield Flag(
        call.node,
        f"`{path}` stays locked {release.value}.",
        "low" if release is Release.NOT_ON_ERROR else None,
    )


def _is_paired(scope: Scope, taken: ast.AST, released: ast.AST) -> bool:
    """Whether the two stand under separate `if`s with the same test."""
    tests = product(tests_over(scope.tree, taken), tests_over(scope.tree, released))
    text = scope.tree.text
    return any(one is not other and text(one) == text(other) != "" for one, other in tests)


def _releases(scope: Scope, path: str) -> list[ast.Call]:
    calls = scope.get(calls_of).values()
    return [c.node for c in calls if c.method == "release" and path_of(c.receiver) == path][:64]


ORDER = Rule(
    "lock-order",
    "reliability",
    "medium",
    833,
    what="locks taken in an order that can deadlock",
    why="Two threads can each hold one and wait for the other. Take them in one fixed order.",
    bad="""\
def move(source, target, amount):
    with source.lock, target.lock:
        target.add(source.take(amount))
""",
    good="""\
def move(source, target, amount):
    first, second = sorted((source, target), key=id)
    with first.lock, second.lock:
        target.add(source.take(amount))
""",
)


def _nestings(scope: Scope) -> list[tuple[str, str, ast.expr]]:
    """Each lock that is taken while another is held: the outer, the inner and its place."""
    pairs = []
    for block in scope.tree.all(*WITHS):
        held = locks_held(scope, block)
        for item in block.items:  # type: ignore[attr-defined]  # both kinds of `with` do
            if inner := lock_name(scope, item.context_expr):
                pairs += [(outer, inner, item.context_expr) for outer in held[:8]]
                held.append(inner)
    return pairs


@on_module(ORDER)
def _order(module: SemanticModel) -> UnitFlags:
    seen: set[tuple[str, str, str]] = set()
    for unit, pairs in module.each(_nestings).items():
        for outer, inner, node in pairs:
            owner = unit.owner if outer.startswith("self.") else ""
            (first, _, kind), (second, _, other) = outer.partition("."), inner.partition(".")
            bound = module.scope(unit).bindings.local
            given = all(
                [b.kind for b in bound.get(name, [])] == ["parameter"] for name in (first, second)
            )
            if outer != inner and (owner, inner, outer) in seen:
                yield unit, Flag(node, f"Elsewhere `{inner}` is taken before `{outer}`.")
            elif given and first != second and kind == other != "" and not unit.tree.all(ast.IfExp):
                yield (
                    unit,
                    Flag(node, "A call with the two swapped takes the locks in reverse.", "low"),
                )
            seen.add((owner, outer, inner))


def _locks_taken(scope: Scope) -> set[str]:
    items = scope.tree.all(ast.withitem)
    return {lock_name(scope, item.context_expr) for item in items} - {""}


def _calls_under_lock(scope: Scope) -> list[tuple[Call, list[str]]]:
    calls = scope.get(calls_of).values() if scope.get(_locks_taken) else ()
    return [(call, locks_held(scope, call.node)) for call in calls if local_part(call.name)]


@on_module(ORDER)
def _taken_twice(module: SemanticModel) -> UnitFlags:
    for unit, calls in module.each(_calls_under_lock).items():
        for call, held in calls:
            for path in _locks_of_callee(module, call).intersection(held):
                lock = module.symbol(path) or module.attribute(path.replace("self", unit.owner, 1))
                if lock and lock.name.endswith(".Lock()"):
                    yield unit, Flag(call.node, f"`{call.method}` waits for `{path}`, held here.")


def _locks_of_callee(module: SemanticModel, call: Call) -> set[str]:
    callees = module.functions.get(local_part(call.name))
    return module.scope(callees[0]).get(_locks_taken) if callees else set()


SHARED = Rule(
    "unguarded-shared-state",
    "reliability",
    "low",
    362,
    what="state that threads update without a lock",
    why="Two updates can read the same old value, and one is lost. Hold a lock for each.",
    bad="""\
import threading


class Meter:
    def __init__(self):
        self.hits = 0

    def hit(self):
        self.hits += 1

    def hit_later(self):
        threading.Thread(target=self.hit).start()
""",
    good="""\
import threading


class Meter:
    def __init__(self):
        self.hits = 0
        self.lock = threading.Lock()

    def hit(self):
        with self.lock:
            self.hits += 1

    def hit_later(self):
        threading.Thread(target=self.hit).start()
""",
)
_Update = tuple[str, ast.expr, bool]


def _is_own_variable(scope: Scope, name: str) -> bool:
    bindings = scope.bindings
    return name not in {"self", "cls"} and name in bindings.local and name not in bindings.declared


def _updates(scope: Scope) -> list[_Update]:
    """Each read-and-write of shared state: its path, its place, and whether a lock is held."""
    found = []
    tree = scope.tree
    for path, changes in tree.get(changes_of).items() if scope.function else ():
        if _is_own_variable(scope, path.partition(".")[0]):
            continue
        for change in changes:
            reads = (
                n for value in change.values for n in tree.find(value, ast.Name, ast.Attribute)
            )
            is_update = isinstance(tree.parent(change.node), ast.AugAssign) or (
                change.how in {"rebind", "store"} and path in map(path_of, reads)
            )
            held = bool(locks_held(scope, change.node)) or "acquire" in scope.get(methods_called)
            if is_update or held:
                found.append((path, change.node, held))
    return found


def _thread_targets(scope: Scope) -> list[ast.expr]:
    targets = []
    for call in scope.get(calls_of).values():
        if call.name in {"threading.Thread", "threading.Timer"}:
            targets.append(call.argument(1, "target", "function"))
        elif call.method in {"submit", "map"} and "Thread" in call.name:
            targets.append(call.argument(0))
    return [target for target in targets if target]


def _threaded_names(scope: Scope) -> set[str]:
    return {path_of(target).rpartition(".")[2] for target in scope.get(_thread_targets)}


def _nested_updates(scope: Scope) -> list[_Update]:
    threaded = scope.get(_threaded_names)
    nested = with_nested(scope)[1:] if threaded else []
    return [update for inner in nested if inner.name in threaded for update in _updates(inner)]


def _run_in_threads(module: SemanticModel) -> set[str]:
    """The names of the functions that threads start in, and of those that these call."""
    names = {name for names in module.each(_threaded_names).values() for name in names}
    called = module.each(_calls_by_function).values() if names else ()
    reached = [methods for each in called for name, methods in each.items() if name in names]
    return names.union(*reached) - {"__init__"}


def _calls_by_function(scope: Scope) -> dict[str, frozenset[str]]:
    return {inner.name: inner.get(methods_called) for inner in with_nested(scope)}


def _guarded_elsewhere(module: SemanticModel) -> set[tuple[str, str]]:
    """The class and path of the state that some function changes under a lock."""
    locking = [unit for unit, locks in module.each(_locks_taken).items() if locks]
    return {
        (unit.owner, path)
        for unit in locking
        for path, _, held in module.scope(unit).get(_updates)
        if held
    }


@on_module(SHARED)
def _unguarded(module: SemanticModel) -> UnitFlags:
    threaded, guarded = _run_in_threads(module), _guarded_elsewhere(module)
    for unit in module.units if threaded or guarded else ():
        scope = module.scope(unit)
        # A private function may rely on its caller's lock.
        covered = bool(guarded) and (unit.name.startswith("_") or unit.name.endswith("locked"))
        own = [] if covered else scope.get(_updates)
        at_risk = [u for u in own if unit.name in threaded or (unit.owner, u[0]) in guarded]
        for path, node, held in [*at_risk, *scope.get(_nested_updates)]:
            if not held:
                yield unit, Flag(node, f"Threads can update `{path}` at the same time.")


@on_node(SHARED, ast.withitem)
def _private_lock(scope: Scope, node: ast.withitem) -> Flags:
    if isinstance(node.context_expr, ast.Call) and name_of(scope, node.context_expr) in LOCKS:
        yield Flag(
            node.context_expr, "A lock made on the spot keeps no other thread out.", "medium"
        )
