"""Steps that must follow others, whatever happens in between."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, calls_of
from burnish.quality.semantic.conditions import caught_by, tries_around
from burnish.quality.semantic.loops import own_jumps
from burnish.quality.semantic.releases import Release, release_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import table

CLEANUP = Rule(
    "skipped-cleanup",
    "reliability",
    "low",
    460,
    what="clean-up that an error skips",
    why="One exception leaves the change in place for good. Put the clean-up in `finally`.",
    bad="""\
import os


def build(folder, action):
    before = os.getcwd()
    os.chdir(folder)
    action()
    os.chdir(before)
""",
    good="""\
import contextlib


def build(folder, action):
    with contextlib.chdir(folder):
        action()
""",
)
_UNDONE_BY = {
    "os.chdir": table("chdir"),
    "tempfile.mkdtemp": table("rmtree rmdir"),
    "tempfile.mkstemp": table("remove unlink"),
}


def _skipped(scope: Scope, start: Call, ends: list[Call]) -> Flags:
    statement = scope.tree.statement(start.node)
    release = release_of(scope, statement, [end.node for end in ends])
    if release is Release.NOT_ON_ERROR:
        yield Flag(start.node, f"`{ends[0].method}` is skipped {release.value}.")


def _later_calls(scope: Scope, start: Call, methods: frozenset[str]) -> list[Call]:
    calls = scope.get(calls_of).values()
    return [it for it in calls if it.method in methods and it.node.lineno > start.node.lineno]


@on_call(CLEANUP, _UNDONE_BY)
def _not_undone(scope: Scope, call: Call) -> Flags:
    if scope.function:
        yield from _skipped(scope, call, _later_calls(scope, call, _UNDONE_BY[call.name]))


@on_call(CLEANUP, ".task_done")
def _not_marked_done(scope: Scope, call: Call) -> Flags:
    for other in scope.get(calls_of).values():
        same_queue = path_of(other.receiver) == path_of(call.receiver)
        if other.method == "get" and same_queue and other.node.lineno < call.node.lineno:
            ends = _later_calls(scope, other, table("task_done"))
            if ends[-1] is call and not scope.tree.all(ast.Try):
                yield from _skipped(scope, other, ends)


_UNDOING = table("close release rollback remove unlink rmtree chdir pop stop disconnect shutdown")


@on_node(CLEANUP, ast.Yield)
def _after_yield(scope: Scope, node: ast.Yield) -> Flags:
    tree = scope.tree
    decorators = scope.function.decorator_list if scope.function else []
    if not any(label_of(decorator).endswith("contextmanager") for decorator in decorators):
        return
    after = [] if any(tries_around(tree, node)) else list(tree.following(tree.statement(node)))
    called = {label_of(call) for statement in after for call in tree.find(statement, ast.Call)}
    restores = any(
        isinstance(it, ast.Assign) and not isinstance(it.targets[0], ast.Name) for it in after
    )
    if called & _UNDOING or restores:
        yield Flag(node, "What follows this `yield` is skipped if the `with` block raises.")


CANCELLED = Rule(
    "ignored-cancellation",
    "reliability",
    "low",
    705,
    what="loop that goes on after it is cancelled",
    why="The task cannot be stopped, so shutdown hangs. Clean up, then raise again.",
    bad="""\
import asyncio


async def serve(step, logger):
    while True:
        try:
            await step()
        except asyncio.CancelledError:
            logger.info("Cancelled")
""",
    good="""\
import asyncio


async def serve(step, logger):
    while True:
        try:
            await step()
        except asyncio.CancelledError:
            logger.info("Cancelled")
            raise
""",
)


@on_node(CANCELLED, ast.While)
def _goes_on(scope: Scope, node: ast.While) -> Flags:
    tree = scope.tree
    if any(label_of(call) == "cancel" for call in tree.all(ast.Call)):
        return
    for handler in (it for step in node.body for it in getattr(step, "handlers", ())):
        leaves = tree.find(handler, ast.Raise, ast.Return, ast.Assign) or any(
            tree.inside(jump, handler) for jump in own_jumps(tree, node, ast.Break)
        )
        if "CancelledError" in caught_by(handler) and not leaves:
            yield Flag(handler, "The loop goes on, so this task cannot be cancelled.")
