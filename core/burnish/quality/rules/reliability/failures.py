"""Failures that are dropped, or retried without end."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, calls_in
from burnish.quality.semantic.conditions import (
    BROAD,
    caught_by,
    handler_around,
    tests_over,
)
from burnish.quality.semantic.effects import effect_of
from burnish.quality.semantic.flow import is_forever
from burnish.quality.semantic.loops import own_jumps
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import effective, path_of
from burnish.quality.semantic.words import mentions, table

RETRY = Rule(
    "unbounded-retry",
    "reliability",
    "low",
    835,
    what="retry without a limit",
    why="A lasting failure hangs the program, and hammers the other side. Count the attempts.",
    bad="""\
def send(client):
    while True:
        try:
            return client.send()
        except OSError:
            client.reconnect()
""",
    good="""\
def send(client):
    for _attempt in range(2):
        try:
            return client.send()
        except OSError:
            client.reconnect()
    return client.send()
""",
    needs_whole="block",
)
_PASSING = table(
    "InterruptedError BlockingIOError Empty Full ValueError KeyError FileExistsError StopIteration"
)


@on_node(RETRY, ast.Try)
def _retried(scope: Scope, node: ast.Try) -> Flags:
    tree, loop = scope.tree, scope.tree.parent(node)
    if not isinstance(loop, ast.While) or all(caught_by(h) <= _PASSING for h in node.handlers):
        return
    if not is_forever(loop) or tree.find(loop, ast.AugAssign):
        return
    exits = [*tree.find(loop, ast.Return, ast.Raise), *own_jumps(tree, loop, ast.Break)]
    gives_up = any(handler_around(tree, e) or isinstance(e, ast.Raise) for e in exits)
    if not gives_up and any(tests_over(tree, e)[:1] == [loop.test] for e in exits):
        yield Flag(loop, "A failure that lasts is retried for ever.")


SWALLOWED = Rule(
    "swallowed-exception",
    "reliability",
    "medium",
    390,
    codes=("S110", "S112", "BLE001", "B110", "B112"),
    what="any error caught and dropped",
    why="Bugs vanish with the expected failures. Catch what you can handle, and log or raise the "
    "rest.",
    bad="""\
def save(store, item):
    try:
        store.put(item)
    except Exception:
        pass
""",
    good="""\
def save(store, item, logger):
    try:
        store.put(item)
    except OSError:
        logger.exception("Could not save")
""",
    needs_whole="block",
)
_BEST_EFFORT = table("del close cleanup shutdown repr exit")
_WRITING = table("write dump save create commit post put send")
_REPORTING = table("exception print_exc format_exc exc_info")


@on_node(SWALLOWED, ast.ExceptHandler)
def _passed_over(scope: Scope, node: ast.ExceptHandler) -> Flags:
    caught = caught_by(node)
    if effective(node.body) or caught & BROAD or mentions(scope.name, _BEST_EFFORT):
        return
    if caught & {"OSError", "IOError", "Error", "RequestException"}:
        yield Flag(node, "This failure leaves no trace.", "info")


def _loses_work(scope: Scope, block: ast.AST) -> bool:
    """In a project, a failed read mostly has a fallback, so only a lost write counts."""
    tried = [call for call in calls_in(scope, block) if effect_of(scope, call)]
    if tried and scope.facts.has_project():
        written = (it for it in calls_in(scope, block) if mentions(it.method, _WRITING))
        tried = [*written, *(it for it in tried if effect_of(scope, it) == "write")]
    return bool(tried) and not mentions(scope.name, _BEST_EFFORT)


@on_node(SWALLOWED, ast.ExceptHandler)
def _swallowed(scope: Scope, node: ast.ExceptHandler) -> Flags:
    tree = scope.tree
    # A bare `except` has a rule of its own.
    if node.type is None or tree.find(node, ast.Raise):
        return
    if BROAD.isdisjoint({name_of(scope, node.type), *caught_by(node)}):
        return
    calls = calls_in(scope, node)
    if any(_REPORTING & {call.method, *call.keywords} for call in calls):
        return
    if all(isinstance(statement, ast.Continue) for statement in effective(node.body)):
        is_lost = _loses_work(scope, tree.statement(node))
        yield Flag(node, "Every error is dropped here.", None if is_lost else "low")
    elif node.name not in {n.id for n in tree.find(node, ast.Name) if isinstance(n.ctx, ast.Load)}:
        yield Flag(node, "Every error is caught, and its cause is lost.", "low")
    elif {call.name for call in calls} == {"print"}:
        yield Flag(node, "Every error is printed and passed over.", "info")


@on_call(SWALLOWED, "contextlib.suppress")
def _suppressed(scope: Scope, call: Call) -> Flags:
    if BROAD.intersection(name_of(scope, caught) for caught in call.args):
        block = scope.tree.statement(call.node)
        yield Flag(
            call.node, "Every error is dropped here.", None if _loses_work(scope, block) else "low"
        )


UNRAISED = Rule(
    "unraised-exception",
    "reliability",
    "medium",
    390,
    codes=("PLW0133",),
    what="exception made but not raised",
    why="The code goes on as if nothing were wrong. Add `raise`.",
    bad="def check(age):\n    if age < 0:\n        ValueError(age)\n",
    good="def check(age):\n    if age < 0:\n        raise ValueError(age)\n",
    overlaps="useless-expression",
    breaks_tests=True,
)


@on_node(UNRAISED, ast.Expr)
def _unraised(scope: Scope, node: ast.Expr) -> Flags:
    name = path_of(node.value.func) if isinstance(node.value, ast.Call) else ""
    is_class = name[:1].isupper() and name.isidentifier() and name.endswith(("Error", "Exception"))
    if (
        is_class
        and not name.startswith(("Set", "Get", "Raise"))
        and isinstance(scope.tree.parent(node), ast.If | ast.ExceptHandler)
    ):
        yield Flag(node, f"`{name}` is not raised.")


EXIT = Rule(
    "exit-in-helper",
    "reliability",
    "info",
    705,
    what="function that ends the program where it could raise",
    why="No caller can recover, or test the failure. Raise, and leave exiting to `main`.",
    bad="""\
import sys


def words(text):
    if not text:
        sys.exit(1)
    return text.split()
""",
    good="""\
def words(text):
    if not text:
        raise ValueError("no text")
    return text.split()
""",
    in_tests=False,
)
_ENTRIES = table("main cli run args arguments usage exit die fail command cmd")


@on_call(EXIT, "sys.exit exit quit")
def _exits(scope: Scope, call: Call) -> Flags:
    function = scope.function
    if not function or function.decorator_list or mentions(scope.name, _ENTRIES):
        return
    if function.args.args and any(node.value for node in scope.tree.all(ast.Return)):
        yield Flag(call.node, f"`{scope.name}` ends the whole program.")
