"""Coroutines and tasks that nothing waits for, and processes that may never start."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, summary_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import routes_of
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.words import table

AWAIT = Rule(
    "missing-await",
    "reliability",
    "high",
    252,
    what="coroutine that is never awaited",
    why="Calling it only creates it; none of its code runs. Add `await`.",
    bad="import asyncio\n\n\nasync def pause():\n    asyncio.sleep(1)\n",
    good="import asyncio\n\n\nasync def pause():\n    await asyncio.sleep(1)\n",
    breaks_tests=True,
)
_COROUTINES = frameworks.REQUEST_COROUTINES | table(
    "asyncio.sleep asyncio.wait_for asyncio.wait asyncio.to_thread asyncio.Queue().put "
    "asyncio.Queue().join asyncio.Event().wait"
)


@on_call(AWAIT, "*")
def _not_awaited(scope: Scope, call: Call) -> Flags:
    summary = summary_of(scope, call)
    if call.name not in _COROUTINES and not (summary and summary.is_async):
        return
    tree = scope.tree
    parent = tree.parent(call.node)
    name = path_of(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
    uses: list[ast.expr] = [*scope.bindings.reads.get(name, [])[:8]] or [call.node]
    as_value = (
        ast.Expr,
        ast.Subscript,
        ast.Compare,
        ast.BinOp,
        ast.UnaryOp,
        ast.If,
        ast.FormattedValue,
        ast.While,
        ast.Assert,
        ast.For,
    )
    if all(isinstance(tree.parent(use), as_value) or _is_read_into(scope, use) for use in uses):
        yield Flag(call.node, f"`{call.method}` is a coroutine; without `await` it does not run.")


def _is_read_into(scope: Scope, use: ast.expr) -> bool:
    """Whether an attribute is taken that a coroutine does not have, or a view returns it."""
    parent = scope.tree.parent(use)
    if isinstance(parent, ast.Return):
        return bool(scope.get(routes_of))
    return isinstance(parent, ast.Attribute) and not parent.attr.startswith(
        ("send", "throw", "close", "cr_", "__")
    )


DROPPED = Rule(
    "dropped-task",
    "reliability",
    "low",
    252,
    codes=("RUF006",),
    what="task whose outcome nobody can see",
    why="Its exception is lost, and an asyncio task may even be collected. Keep it, and wait for "
    "it.",
    bad="import asyncio\n\n\nasync def start(job):\n    asyncio.create_task(job())\n",
    good="import asyncio\n\n\nasync def start(job):\n    await asyncio.create_task(job())\n",
)


@on_call(
    DROPPED,
    "asyncio.create_task asyncio.ensure_future asyncio.get_event_loop().create_task "
    "asyncio.get_running_loop().create_task .submit",
)
def _dropped(scope: Scope, call: Call) -> Flags:
    is_task = call.method != "submit" or call.name.startswith("concurrent.futures.")
    if is_task and isinstance(scope.tree.parent(call.node), ast.Expr):
        yield Flag(call.node, "Nothing keeps this task, so its failure goes unseen.")


@on_call(
    DROPPED,
    "concurrent.futures.ThreadPoolExecutor().map concurrent.futures.ProcessPoolExecutor().map",
)
def _unread(scope: Scope, call: Call) -> Flags:
    if isinstance(scope.tree.parent(call.node), ast.Expr):
        yield Flag(call.node, "Errors show only when the results are read, and nothing reads them.")


UNSAFE_FORK = Rule(
    "unsafe-fork",
    "reliability",
    "low",
    833,
    what="`preexec_fn` in a subprocess call",
    why="It runs between fork and exec, where a lock that another thread held is never released.",
    bad="""\
import os
import subprocess


def start(command):
    return subprocess.Popen(command, preexec_fn=os.setsid)
""",
    good="""\
import subprocess


def start(command):
    return subprocess.Popen(command, start_new_session=True)
""",
    codes=("PLW1509",),
)
