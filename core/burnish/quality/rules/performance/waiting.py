"""Time lost waiting, by a thread or an event loop that could have done more."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import (
    Call,
    call_at,
    calls_in,
    method_on,
    only_use,
    summary_of,
)
from burnish.quality.semantic.effects import ASYNC_HTTP, effect_of
from burnish.quality.semantic.locks import locks_held
from burnish.quality.semantic.loops import (
    hot_loop,
    item_loop,
    item_names,
)
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import effective
from burnish.quality.semantic.words import mentions, table

BUSY = Rule(
    "busy-wait",
    "performance",
    "medium",
    1050,
    what="loop that spins while it waits",
    why="It uses a whole core and slows what it waits for. Block on an event or a queue.",
    bad="def finish(job):\n    while not job.done:\n        pass\n",
    good="def finish(job):\n    job.finished.wait(60)\n",
    needs_whole="block",
)
_POLLS = table(
    "len empty is_set exists is_alive done poll qsize ready locked is_file time monotonic now"
)


def _spins(scope: Scope, loop: ast.While, called: set[str]) -> bool:
    """Whether a round of the loop does nothing but ask, while the answer is no."""
    match effective(loop.body):
        case [] | [ast.Continue()]:
            return all(name in _POLLS or name.startswith(("is_", "has_")) for name in called)
        case [ast.If(test=test, orelse=[])] | [ast.If(test=test, body=[ast.Continue()]), *_]:
            asked = {call.method for call in calls_in(scope, test)}
            return bool(asked) and asked <= _POLLS - {"len"} and not isinstance(loop.test, ast.Name)
        case [ast.Try(handlers=[handler]), *_]:
            return "get_nowait" in called and isinstance(handler.body[-1], ast.Pass | ast.Continue)
    return False


@on_node(BUSY, ast.While)
def _spin(scope: Scope, node: ast.While) -> Flags:
    called = {call.method for call in calls_in(scope, node)}
    if scope.tree.find(node, ast.Await, ast.Yield, ast.NamedExpr) or called & {"wait", "select"}:
        return
    if "sleep" not in called:
        if _spins(scope, node, called):
            yield Flag(node, "This loop asks again at once, without a pause.")
    elif called & {"empty", "is_set", "qsize"} and len(effective(node.body)) == 1:
        yield Flag(node, "This polls for something that can be waited on.", "low")


SEQUENTIAL = Rule(
    "sequential-await",
    "performance",
    "low",
    1050,
    what="independent awaits, one after another",
    why="The waits add up. Start them together with `asyncio.gather`.",
    bad="async def pages(fetch, urls):\n    return [await fetch(url) for url in urls]\n",
    good="""\
import asyncio


async def pages(fetch, urls):
    return await asyncio.gather(*map(fetch, urls))
""",
)
_FETCHING = table("fetch get load download request query lookup check ping probe")


@on_node(SEQUENTIAL, ast.Await)
def _awaited(scope: Scope, node: ast.Await) -> Flags:
    call, loop = call_at(scope, node), item_loop(scope, node)
    if not call or not loop or isinstance(loop, ast.AsyncFor):
        return
    tree = scope.tree
    if tree.find(loop, ast.Break, ast.Return, ast.Yield) or any(
        c.method == "sleep" for c in calls_in(scope, loop)
    ):
        return
    per_item = any(name.id in item_names(scope, loop) for name in tree.find(node, ast.Name))
    is_used = not isinstance(tree.parent(node), ast.Expr)
    fetches = (
        call.name in ASYNC_HTTP
        or mentions(call.method, _FETCHING)
        or (is_used and summary_of(scope, call))
    )
    if per_item and fetches:
        yield Flag(node, "Each item waits for the one before it.")


@on_node(SEQUENTIAL, ast.AsyncWith)
def _requested(scope: Scope, node: ast.AsyncWith) -> Flags:
    call, loop = call_at(scope, node.items[0].context_expr), item_loop(scope, node)
    if (
        call
        and call.method in {"get", "post"}
        and isinstance(loop, ast.For)
        and not scope.tree.find(loop, ast.Break, ast.Return)
    ):
        yield Flag(call.node, "Each request waits for the one before it.")


@on_call(SEQUENTIAL, ".submit")
def _awaited_at_once(scope: Scope, call: Call) -> Flags:
    waiter = method_on(scope, only_use(scope, call.node))
    loop = hot_loop(scope, call.node)
    if loop and waiter and waiter.method == "result" and scope.tree.inside(waiter.node, loop):
        yield Flag(waiter.node, "Each job is waited for before the next is submitted.")


BLOCKING = Rule(
    "blocking-in-async",
    "performance",
    "medium",
    1322,
    codes=(
        "ASYNC210",
        "ASYNC212",
        "ASYNC220",
        "ASYNC221",
        "ASYNC222",
        "ASYNC230",
        "ASYNC250",
        "ASYNC251",
    ),
    what="blocking call in a coroutine",
    why="Every other task stands still meanwhile. Await its async form, or use "
    "`asyncio.to_thread`.",
    bad="import time\n\n\nasync def pause():\n    time.sleep(1)\n",
    good="import asyncio\n\n\nasync def pause():\n    await asyncio.sleep(1)\n",
)


@on_call(BLOCKING, "*")
def _blocking(scope: Scope, call: Call) -> Flags:
    if (
        not isinstance(scope.function, ast.AsyncFunctionDef)
        or call_at(scope, call.node) is not call
    ):
        return
    summary, effect = summary_of(scope, call), effect_of(scope, call)
    deferred = any(scope.tree.inside(call.node, f) for f in scope.tree.all(ast.Lambda)[:32])
    if (
        deferred
        or isinstance(scope.tree.parent(call.node), ast.Await)
        or (summary and summary.is_async)
    ):
        return
    if effect in {"http", "sleep", "process", "connect", "file"}:
        yield Flag(
            call.node,
            f"`{call.method}` blocks the event loop.",
            "low" if effect in {"file", "connect"} else None,
        )


THREADS = Rule(
    "unbounded-threads",
    "performance",
    "low",
    770,
    what="one thread or process for each item",
    why="Nothing limits how many run at once. Use a pool.",
    bad="""\
import threading


def run_all(work, jobs):
    for job in jobs:
        threading.Thread(target=work, args=(job,)).start()
""",
    good="""\
from concurrent.futures import ThreadPoolExecutor


def run_all(work, jobs):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, jobs))
""",
)


@on_call(THREADS, "threading.Thread multiprocessing.Process")
def _thread(scope: Scope, call: Call) -> Flags:
    loop = item_loop(scope, call.node)
    if loop and not any(c.name == "range" for c in calls_in(scope, loop)):
        yield Flag(call.node, "Each item starts a worker of its own.")


LOCKED = Rule(
    "slow-call-under-lock",
    "performance",
    "low",
    667,
    what="lock held while waiting",
    why="Every other thread waits too. Do the slow part outside the lock.",
    bad="""\
import time


def tick(lock, clock):
    with lock:
        time.sleep(1)
        clock.advance()
""",
    good="""\
import time


def tick(lock, clock):
    time.sleep(1)
    with lock:
        clock.advance()
""",
)


@on_call(LOCKED, "*")
def _under_lock(scope: Scope, call: Call) -> Flags:
    if effect_of(scope, call) in {"http", "sleep", "process"} and locks_held(scope, call.node):
        yield Flag(call.node, f"The lock is held while `{call.method}` waits.")
