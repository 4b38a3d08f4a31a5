"""What runs once for each item, and what stays the same while it does."""

import ast

from burnish.index.summary import LOCAL
from burnish.quality.semantic.calls import Call, call_at, calls_in, taker_of
from burnish.quality.semantic.changes import changes_in, changes_of
from burnish.quality.semantic.names import constant_of, name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import COMPREHENSIONS, Tree, label_of, path_of
from burnish.quality.semantic.types import size_of
from burnish.quality.semantic.words import mentions, table

FORS = (ast.For, ast.AsyncFor)
LEAVING = (ast.Return, ast.Raise, ast.Break)

# A collection written out with no more items than this costs nothing to search or loop over.
SMALL = 12

_PER_ITEM = table("map filter sorted sort min max apply")
_PURE_FUNCTIONS = table(
    "len sum min max sorted set frozenset list tuple dict str int float abs round any all range "
    "enumerate zip isinstance reversed bool repr print open"
)
_PURE_METHODS = table(
    "get keys values items lower upper casefold strip lstrip rstrip split splitlines startswith "
    "endswith count index find join format copy replace encode decode mean sum std max min "
    "read_text read_bytes"
)
_PURE_MODULES = ("math.", "statistics.", "re.", "os.path.", "json.", "collections.", "pathlib.")
_RETRYING = table("attempt attempts retry retries tries trial trials")
_BATCHING = table("batch batches batched chunk chunks chunked page pages")


def _repeats(parent: ast.AST, field: str) -> bool:
    if isinstance(parent, FORS):
        return field == "body"
    if isinstance(parent, ast.While):
        return field != "orelse"
    return isinstance(parent, (*COMPREHENSIONS, ast.Lambda))


def source_of(loop: ast.AST) -> ast.expr | None:
    """What a `for` or a comprehension goes through first."""
    if isinstance(loop, COMPREHENSIONS):
        return loop.generators[0].iter
    return loop.iter if isinstance(loop, FORS) else None


def loops_around(scope: Scope, node: ast.AST) -> list[ast.AST]:
    """The loops, comprehensions and per-item lambdas that repeat a node, innermost first."""
    loops: list[ast.AST] = []
    for loop in scope.tree.around(node, _repeats):
        if isinstance(loop, ast.Lambda):
            taker = taker_of(scope, loop)
            if not taker or taker.method not in _PER_ITEM:
                break
        source = source_of(loop)
        if not source or not scope.tree.inside(node, source):
            loops.append(loop)
    return loops


def hot_loop(scope: Scope, node: ast.AST) -> ast.AST | None:
    """The innermost loop that may run a node many times."""
    for loop in loops_around(scope, node):
        if not scope.ask(is_short, loop, False) and not _leaves(scope.tree, node, loop):
            return loop
    return None


def _leaves(tree: Tree, node: ast.AST, loop: ast.AST) -> bool:
    """Whether the loop surely ends after the node has run."""
    statement = tree.statement(node)
    if statement is loop or not tree.inside(statement, loop):
        return False
    last = tree.block(statement)[-1]
    if isinstance(last, ast.Break):
        return next(tree.around(last, _repeats), None) is loop and last is not statement
    return isinstance(last, ast.Return | ast.Raise)


def is_short(scope: Scope, loop: ast.AST) -> bool:
    """Whether a loop goes over a few things that are written out, or counts attempts."""
    source = source_of(loop)
    if source is None or (isinstance(loop, COMPREHENSIONS) and len(loop.generators) > 1):
        return False
    call = call_at(scope, source)
    if call and call.name == "range":
        bounds = [constant_of(scope, arg) for arg in call.args]
        few = all(isinstance(bound, int) and bound <= SMALL for bound in bounds)
        return few or _named(scope, loop, _RETRYING)
    if call and call.method in {"items", "values", "enumerate"}:
        source = call.receiver or call.argument(0) or source
    return is_small(scope, source)


def is_small(scope: Scope, collection: ast.expr) -> bool:
    size = size_of(scope, collection)
    changes = scope.tree.get(changes_of).get(path_of(collection), [])
    return size is not None and 0 < size <= SMALL and len(changes) <= 1


def is_batched(scope: Scope, loop: ast.AST) -> bool:
    """Whether each round of a loop handles many items."""
    call = call_at(scope, source_of(loop))
    stepped = call is not None and call.name == "range" and len(call.args) > 2
    return stepped or _named(scope, loop, _BATCHING)


def _named(scope: Scope, loop: ast.AST, words: frozenset[str]) -> bool:
    header = loop.generators[0] if isinstance(loop, COMPREHENSIONS) else loop
    if not isinstance(header, (*FORS, ast.comprehension)):
        return False
    parts = [header.target, *scope.tree.find(header.iter, ast.Name, ast.Attribute)]
    return any(mentions(label_of(part), words) for part in parts)


def item_names(scope: Scope, loop: ast.AST) -> frozenset[str]:
    """The variables that a loop's header sets."""
    if isinstance(loop, FORS):
        return frozenset(name.id for name in scope.tree.find(loop.target, ast.Name))
    return frozenset(scope.bindings.inner.get(loop, ()))


def is_pure(call: Call) -> bool:
    """Whether a call surely changes neither its receiver nor its arguments."""
    if call.name in _PURE_FUNCTIONS or call.name.startswith(_PURE_MODULES):
        return True
    return call.receiver is not None and call.method in _PURE_METHODS


def _touched(scope: Scope, loop: ast.AST) -> frozenset[str]:
    """The paths that a loop assigns, or lends to code that might change them."""
    paths = set(item_names(scope, loop))
    for call in calls_in(scope, loop):
        if is_pure(call):
            continue
        if not _is_module(scope, call.receiver):
            paths.add(path_of(call.receiver))
        if call.method not in {"append", "add", "extend", "write"}:
            paths.update(path_of(argument) for argument in call.arguments)
    return frozenset(paths)


def _is_module(scope: Scope, node: ast.expr | None) -> bool:
    name = name_of(scope, node)
    return bool(name) and "()" not in name and not name.startswith(LOCAL)


def is_invariant(scope: Scope, node: ast.AST, loop: ast.AST) -> bool:
    """Whether the variables in an expression hold the same values in each round of a loop."""
    tree = scope.tree
    touched = scope.ask(_touched, loop, frozenset[str]())
    for part in tree.find(node, ast.Name, ast.Attribute):
        owned = scope.bindings.owned(part) if isinstance(part, ast.Name) else []
        if owned and tree.inside(owned[0].node, node):
            continue
        path = path_of(part)
        lent = path in touched and not _only_lent_here(scope, part, node, loop)
        if path and (lent or changes_in(tree, loop, path, 1) or (owned and path in touched)):
            return False
    return True


def _only_lent_here(scope: Scope, part: ast.AST, node: ast.AST, loop: ast.AST) -> bool:
    """Whether a variable is used in the loop only by the expression in question."""
    if not isinstance(part, ast.Name) or part.id in item_names(scope, loop):
        return False
    tree = scope.tree
    reads = scope.bindings.reads[part.id]
    return len(reads) < 32 and all(tree.inside(r, node) for r in reads if tree.inside(r, loop))


def is_rebound(scope: Scope, node: ast.AST, loop: ast.AST) -> bool:
    """Whether a path names another object in each round of a loop."""
    path = path_of(node)
    root = path.partition(".")[0]
    changes = changes_in(scope.tree, loop, path) + changes_in(scope.tree, loop, root)
    return root in item_names(scope, loop) or any(c.how == "rebind" for c in changes)


def own_jumps(tree: Tree, loop: ast.AST, kind: type[ast.stmt]) -> list[ast.stmt]:
    """The `break`s or `continue`s that belong to a loop and not to one inside it."""
    return [jump for jump in tree.find(loop, kind) if next(tree.around(jump, _repeats), 0) is loop]


def item_loop(scope: Scope, node: ast.AST) -> ast.AST | None:
    """The loop that runs a node once for each single item."""
    loop = hot_loop(scope, node)
    return None if not loop or isinstance(loop, ast.While) or is_batched(scope, loop) else loop
