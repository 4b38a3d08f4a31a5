"""Work that is done again although its result cannot have changed."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node, on_scope
from burnish.quality.semantic.calls import Call, call_at, calls_of, summary_of
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.conditions import tests_over
from burnish.quality.semantic.effects import effect_of
from burnish.quality.semantic.loops import hot_loop, is_invariant, is_rebound, is_small
from burnish.quality.semantic.names import local_part, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.shapes import spelling
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table

INVARIANT = Rule(
    "invariant-in-loop",
    "performance",
    "low",
    1050,
    what="same result computed in each round",
    why="Nothing that it depends on changes in the loop. Compute it once, before.",
    bad="def shares(values):\n    return [value / sum(values) for value in values]\n",
    good="""\
def shares(values):
    total = sum(values)
    return [value / total for value in values]
""",
    needs_whole="block",
    overlaps="needless-copy",
)
_AGGREGATES = table("sum min max sorted set frozenset collections.Counter") | members(
    "statistics numpy", "mean median stdev pstdev variance std fmean"
)
_PARSERS = table(
    "json.loads yaml.safe_load re.compile os.listdir glob.glob datetime.datetime.strptime "
    "shutil.which socket.gethostbyname inspect.signature"
)
_LOADING = table("load read parse build compile compute calculate")


def _is_costly(scope: Scope, call: Call) -> bool:
    if call.name in _AGGREGATES:
        return (
            len(call.args) == 1 and not is_small(scope, call.args[0]) and not _is_kept(scope, call)
        )
    if call.name in {"list", "tuple"}:
        return bool(call.args) and isinstance(
            scope.tree.parent(call.node), ast.Subscript | ast.Compare
        )
    if call.method in {"split", "splitlines", "read_text", "read_bytes", "mean", "std"}:
        return call.receiver is not None and not _is_kept(scope, call)
    summary = summary_of(scope, call)
    if summary and not isinstance(scope.tree.parent(call.node), ast.Expr):
        return (
            summary.scans or summary.effect in {"query", "process"} or _loads(call, summary.effect)
        )
    return call.name in _PARSERS


def _loads(call: Call, effect: str) -> bool:
    is_named_so = mentions(call.method, _LOADING) and not call.receiver
    return is_named_so and (effect == "file" or not mentions(call.method, table("read parse")))


def _is_kept(scope: Scope, call: Call) -> bool:
    """Whether a fresh copy is changed or stored, so that each round needs its own."""
    parent = scope.tree.parent(call.node)
    if not isinstance(parent, ast.Assign) or call.name in {"sum", "min", "max"}:
        return False
    target = parent.targets[0]
    changes = changes_in(scope.tree, scope.tree.root, path_of(target))
    return isinstance(target, ast.Subscript) or any(c.how != "rebind" for c in changes)


def _repeated(scope: Scope, node: ast.expr) -> bool:
    loop = hot_loop(scope, node)
    # A `while` that asks the same thing again is usually waiting for the answer to change.
    if loop is None or (
        isinstance(loop, ast.While) and label_of(node) not in {"compile", "sorted", "sum"}
    ):
        return False
    return is_invariant(scope, node, loop)


@on_call(INVARIANT, "*")
def _invariant_call(scope: Scope, call: Call) -> Flags:
    if _is_costly(scope, call) and _repeated(scope, call.node):
        yield Flag(call.node, f"`{call.method}` gives the same result in each round.")


@on_node(INVARIANT, ast.ListComp, ast.SetComp, ast.DictComp)
def _invariant_comprehension(
    scope: Scope, node: ast.ListComp | ast.SetComp | ast.DictComp
) -> Flags:
    source, parent = node.generators[0].iter, scope.tree.parent(node)
    is_fresh_row = label_of(source) == "range" or not isinstance(parent, ast.Compare | ast.Assign)
    if not is_fresh_row and not is_small(scope, source) and _repeated(scope, node):
        yield Flag(node, "The same collection is built in each round.")


@on_call(INVARIANT, "re.compile")
def _compiled_per_call(scope: Scope, call: Call) -> Flags:
    assigned = getattr(scope.tree.parent(call.node), "targets", [call.node])[0]
    is_kept = not isinstance(assigned, ast.Name) or assigned.id in scope.bindings.declared
    if (
        scope.function
        and not is_kept
        and text_of(scope, call.argument(0))
        and not scope.tree.all(ast.For, ast.While)
        and not scope.tree.all(ast.comprehension)
    ):
        yield Flag(call.node, "This fixed pattern is compiled on each call.", "info")


SORT = Rule(
    "sort-in-loop",
    "performance",
    "low",
    407,
    what="growing collection sorted or summed in each round",
    why="Each round goes over all that came before. Do it once at the end, or keep a heap or a "
    "running total.",
    bad="""\
def ranked(scores):
    best = []
    for score in scores:
        best.append(score.value)
        best.sort()
    return best
""",
    good="def ranked(scores):\n    return sorted(score.value for score in scores)\n",
    overlaps="needless-copy",
)


def _extended(subject: ast.expr) -> ast.expr:
    """`xs`, for `[*xs, x]` and `xs + [x]`."""
    match subject:
        case ast.List(elts=[ast.Starred(value=base), *_]) | ast.BinOp(left=base, right=ast.List()):
            return base
    return subject


@on_call(SORT, ".sort sorted sum min max")
def _again(scope: Scope, call: Call) -> Flags:
    subject = call.receiver or (call.args[0] if len(call.args) == 1 else None)
    loop = hot_loop(scope, call.node)
    if not loop or not subject:
        return
    if isinstance(subject, ast.Subscript) and isinstance(subject.slice, ast.Slice):
        is_window = call.method == "sum" or not subject.slice.lower
        if is_window and path_of(subject.value) and not is_rebound(scope, subject.value, loop):
            yield Flag(call.node, f"`{call.method}` goes over much the same items in each round.")
    elif _carries_over(scope, call, whole := _extended(subject), loop):
        quoted = scope.tree.quote(whole)
        yield Flag(call.node, f"`{call.method}` goes over all of {quoted} in each round.")


def _carries_over(scope: Scope, call: Call, subject: ast.expr, loop: ast.AST) -> bool:
    """Whether a loop changes a collection while keeping what the earlier rounds put in it."""
    changes = [c for c in changes_in(scope.tree, loop, path_of(subject)) if not c.deep]
    rebuilt = is_rebound(scope, subject, loop) and not any(call.node in c.values for c in changes)
    return bool(changes) and not rebuilt and type_of(scope, subject) != "deque"


REPEATED = Rule(
    "repeated-work",
    "performance",
    "low",
    1176,
    what="costly call repeated with the same arguments",
    why="The second call redoes the first. Keep the result in a variable.",
    bad="def middle(values):\n    return sorted(values)[1], sorted(values)[2]\n",
    good="def middle(values):\n    ordered = sorted(values)\n    return ordered[1], ordered[2]\n",
)


@on_scope(REPEATED)
def _twice(scope: Scope) -> Flags:
    tree = scope.tree
    seen: dict[object, Call] = {}
    for call in scope.get(calls_of).values():
        in_filter = (
            isinstance(tree.statement(call.node), ast.Return | ast.Assign)
            and local_part(call.name)
            and hot_loop(scope, call.node)
        )
        if not call.args or not (in_filter or call.name in {"sorted", "json.loads"}):
            continue
        key = (_sameness(scope, call), in_filter and tree.statement(call.node))
        changed = any(
            c.how != "rebind" for a in call.args for c in changes_in(tree, tree.root, path_of(a))
        )
        if seen.setdefault(key, call) is not call and not changed:
            yield Flag(call.node, f"`{call.method}` was already called with these arguments.")


def _sameness(scope: Scope, call: Call) -> object:
    """Equal for calls that are spelled alike, read the same values and stand in one branch."""
    tree = scope.tree
    values = tuple(b for n in tree.find(call.node, ast.Name) for b in scope.bindings.reaching(n))
    return spelling(tree, call.node), values, tuple(tests_over(tree, call.node)[:1])


REOPENED = Rule(
    "file-reopened",
    "performance",
    "low",
    1176,
    what="same file opened for each item",
    why="The file is opened and parsed each time. Read it once, before the loop.",
    bad="""\
def convert(amounts, path):
    for amount in amounts:
        with open(path, encoding="utf-8") as file:
            yield amount * float(file.read())
""",
    good="""\
def convert(amounts, path):
    with open(path, encoding="utf-8") as file:
        rate = float(file.read())
    for amount in amounts:
        yield amount * rate
""",
)


@on_call(REOPENED, "*")
def _reopened(scope: Scope, call: Call) -> Flags:
    if effect_of(scope, call) != "file" or _is_costly(scope, call):
        return
    loop = hot_loop(scope, call.node)
    if not loop or isinstance(loop, ast.While):
        return
    if summary := summary_of(scope, call):
        if summary.opens_fixed_file:
            yield Flag(call.node, f"`{call.method}` opens the same file in each round.")
        return
    path = call.argument(0) if call.name.endswith("open") else call.receiver
    if (
        path
        and not call_at(scope, path)
        and (text_of(scope, path) or is_invariant(scope, path, loop))
    ):
        yield Flag(call.node, "The same file is opened in each round.")


EAGER_LOGGING = Rule(
    "eager-logging",
    "performance",
    "info",
    1176,
    what="debug message that is formatted before it is logged",
    why="The text is built on every call, though debug logging is nearly always off.",
    bad="""\
import logging


def trace(rows):
    logging.debug(f"read {rows}")
""",
    good="""\
import logging


def trace(rows):
    logging.debug("read %s", rows)
""",
    codes=("G001", "G002", "G003", "G004"),
    in_tests=False,
)
