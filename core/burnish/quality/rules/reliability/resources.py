"""Files, connections and processes: released, bounded in time, and checked."""

import ast

from burnish.index.summary import LOCAL
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import (
    Call,
    call_at,
    method_on,
    methods_called,
    taker_of,
)
from burnish.quality.semantic.conditions import WITHS, tests_over
from burnish.quality.semantic.effects import CONNECTIONS, OPENERS, REQUESTS
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.releases import Release, release_of
from burnish.quality.semantic.scope import Scope, captured_names
from burnish.quality.semantic.tree import is_none, label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table

LEAK = Rule(
    "resource-leak",
    "reliability",
    "medium",
    772,
    codes=("SIM115",),
    what="resource not released on every path",
    why="Handles run out, and buffered data may be lost. Use `with`, or close it in `finally`.",
    bad='def load(path):\n    file = open(path, encoding="utf-8")\n    return file.read()\n',
    good="""\
def load(path):
    with open(path, encoding="utf-8") as file:
        return file.read()
""",
    needs_whole="block",
)
_RESOURCES = (
    OPENERS
    | CONNECTIONS
    | table(
        "socket.socket urllib.request.urlopen tarfile.open zipfile.ZipFile shelve.open os.fdopen "
        "os.open tempfile.NamedTemporaryFile multiprocessing.Pool "
        "concurrent.futures.ThreadPoolExecutor concurrent.futures.ProcessPoolExecutor "
        "aiohttp.ClientSession httpx.AsyncClient"
    )
)
_CLOSING = table("close quit shutdown terminate aclose logout")
_BORROWING = table(
    "load dump reader writer DictReader DictWriter print list next enumerate sum copyfileobj "
    "safe_load read write fstat fsync"
)


@on_call(LEAK, _RESOURCES, ".open")
def _leak(scope: Scope, call: Call) -> Flags:
    if call.name not in _RESOURCES and type_of(scope, call.receiver) != "path":
        return
    tree = scope.tree
    parent = tree.parent(call.node)
    user = method_on(scope, call.node) or taker_of(scope, call.node)
    if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name):
        if scope.function and len(parent.targets) == 1:
            yield from _held(scope, parent, parent.targets[0].id)
    elif tree.field(call.node) == "iter" or (
        user and (user.method in _BORROWING or user.method.startswith(("read", "write")))
    ):
        yield Flag(call.node, "Nothing closes this.", "low")


@on_call(LEAK, "tempfile.mkstemp")
def _descriptor(scope: Scope, call: Call) -> Flags:
    match scope.tree.parent(call.node):
        case ast.Assign([ast.Tuple([ast.Name(name), _])]) if name not in scope.bindings.reads:
            yield Flag(call.node, "The file that this opens is never closed.")
        case ast.Subscript(slice=index) if constant_of(scope, index) in (1, -1):
            yield Flag(call.node, "The file that this opens is never closed.")


def _held(scope: Scope, start: ast.Assign, name: str) -> Flags:
    closes: list[ast.AST] = []
    if name in scope.bindings.declared or name in scope.tree.get(captured_names):
        return
    for read in scope.bindings.reads.get(name, [])[:64]:
        method, taker = method_on(scope, read), taker_of(scope, read)
        if (method and method.method in _CLOSING) or (taker and mentions(taker.method, _CLOSING)):
            closes.append(read)
        elif _is_handed_on(scope, read, taker):
            return  # The duty to close it goes with it.
    release = release_of(scope, start, closes)
    if release is Release.NEVER:
        yield Flag(
            start.value,
            f"`{name}` is never closed.",
            "low" if _is_read_whole(scope, start) else None,
        )
    elif release is not Release.ALWAYS:
        yield Flag(start.value, f"`{name}` stays open {release.value}.", "low")


def _is_read_whole(scope: Scope, start: ast.Assign) -> bool:
    """A response that is read to its end frees its connection."""
    return label_of(start.value) == "urlopen" and "read" in scope.get(methods_called)


def _is_handed_on(scope: Scope, read: ast.Name, taker: Call | None) -> bool:
    parent = scope.tree.parent(read)
    if isinstance(parent, ast.Attribute) and parent.attr not in _CLOSING:
        return False
    is_borrowed = taker and _borrows(scope, taker)
    return not is_borrowed and scope.tree.field(read) not in {"iter", "test", "left"}


def _borrows(scope: Scope, taker: Call) -> bool:
    closed_here = bool(_CLOSING & scope.get(methods_called))
    return taker.method in _BORROWING or (closed_here and taker.name.startswith(LOCAL))


CLOSED = Rule(
    "use-after-close",
    "reliability",
    "medium",
    672,
    what="file used after it was closed",
    why="The call raises `ValueError`. Move it inside the `with` block.",
    bad="""\
def first(path):
    with open(path, encoding="utf-8") as file:
        file.seek(3)
    return file.readline()
""",
    good="""\
def first(path):
    with open(path, encoding="utf-8") as file:
        file.seek(3)
        return file.readline()
""",
)


@on_node(CLOSED, *WITHS)
def _after_close(scope: Scope, node: ast.With) -> Flags:
    tree = scope.tree
    for item in node.items:
        opened = call_at(scope, item.context_expr)
        if not opened or opened.name not in OPENERS:
            continue
        for read in scope.bindings.reads.get(path_of(item.optional_vars), [])[:32]:
            if [b.node for b in scope.bindings.reaching(read)] != [item.optional_vars]:
                continue
            method = method_on(scope, read)
            uses = tree.field(read) == "iter" or (
                method and method.method.startswith(("read", "write"))
            )
            statement = tree.statement(read)
            lazy = isinstance(statement, ast.Return) and (
                isinstance(statement.value, ast.GeneratorExp)
                or label_of(statement.value) in {"reader", "DictReader"}
            )
            if lazy or (uses and not tree.inside(read, node)):
                yield Flag(read, f"`{read.id}` is closed by the time it is used.")


TIMEOUT = Rule(
    "missing-timeout",
    "reliability",
    "low",
    1088,
    codes=("S113", "B113"),
    what="request without a timeout",
    why="A peer that never answers stops the program for good. Pass `timeout`.",
    bad="import requests\n\n\ndef ping(url):\n    return requests.get(url)\n",
    good="import requests\n\n\ndef ping(url):\n    return requests.get(url, timeout=5)\n",
)
_TIMEOUT_PLACES = {
    "urllib.request.urlopen": 2,
    "socket.create_connection": 1,
    "smtplib.SMTP": 3,
    "smtplib.SMTP_SSL": 5,
    "http.client.HTTPConnection": 2,
    "http.client.HTTPSConnection": 4,
}


@on_call(TIMEOUT, REQUESTS, _TIMEOUT_PLACES, "socket.socket().connect")
def _timeout(scope: Scope, call: Call) -> Flags:
    given = call.argument(_TIMEOUT_PLACES.get(call.name), "timeout")
    if call.open_ended or scope.get(methods_called) & {
        "settimeout",
        "setdefaulttimeout",
        "setblocking",
    }:
        return
    if given is None or is_none(given):
        yield Flag(
            call.node,
            "This can wait for ever.",
            "medium" if call.name in members("requests", call.method) else None,
        )


@on_call(TIMEOUT, "subprocess.run subprocess.check_output subprocess.check_call")
def _process_timeout(_scope: Scope, call: Call) -> Flags:
    if "timeout" not in call.keywords and not call.open_ended:
        yield Flag(call.node, "A program that hangs stops this one too.", "info")


UNCHECKED = Rule(
    "unchecked-result",
    "reliability",
    "low",
    252,
    codes=("PLW1510",),
    what="failure that nothing looks at",
    why="The program goes on as if the call had worked. Check its status, or have it raise.",
    bad='import subprocess\n\n\ndef build():\n    subprocess.run(["make"], timeout=60)\n',
    good="""\
import subprocess


def build():
    subprocess.run(["make"], timeout=60, check=True)
""",
    needs_whole="function",
)
_STATUS = table("returncode check_returncode raise_for_status status_code ok status is_success")


@on_call(
    UNCHECKED,
    "subprocess.run subprocess.call socket.socket().send socket.create_connection().send",
    REQUESTS,
    members("httpx", "get post put delete"),
)
def _unchecked(scope: Scope, call: Call) -> Flags:
    tree = scope.tree
    parent = tree.parent(call.node)
    if call.open_ended or ("check" in call.keywords and constant_of(scope, call.keywords["check"])):
        return
    uses: list[ast.AST | None] = [parent]
    if (
        isinstance(parent, ast.Assign)
        and scope.function
        and isinstance(parent.targets[0], ast.Name)
    ):
        uses = [
            tree.parent(read) for read in scope.bindings.reads.get(parent.targets[0].id, [])[:32]
        ]
    if all(
        isinstance(u, ast.Expr) or (isinstance(u, ast.Attribute) and u.attr not in _STATUS)
        for u in uses
    ):
        yield Flag(call.node, f"Nothing checks whether `{call.method}` succeeded.")


@on_call(UNCHECKED, ".find")
def _not_found(scope: Scope, call: Call) -> Flags:
    parent = scope.tree.parent(call.node)
    name = path_of(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
    reads: list[ast.expr] = [*scope.bindings.reads.get(name, [])[:16]] or [call.node]
    places = [scope.tree.parent(read) for read in reads]
    places = [scope.tree.parent(p) if isinstance(p, ast.BinOp) else p for p in places]
    if all(isinstance(place, ast.Slice) for place in places) and not tests_over(
        scope.tree, call.node
    ):
        yield Flag(call.node, "`find` gives -1 when there is no match, which is a valid index.")


PIPE = Rule(
    "pipe-deadlock",
    "reliability",
    "medium",
    833,
    what="wait for a process whose pipe nobody reads",
    why="Once the pipe is full, the child waits for the parent and the parent for the child. Use "
    "`communicate`.",
    bad="""\
import subprocess


def output(command):
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
    child.wait(60)
    return child.stdout.read()
""",
    good="""\
import subprocess


def output(command):
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
    return child.communicate(timeout=60)[0]
""",
)


@on_call(PIPE, "subprocess.Popen().wait")
def _waited(scope: Scope, call: Call) -> Flags:
    reads = scope.bindings.reads.get(path_of(call.receiver), [])[:32]
    uses = [(label_of(scope.tree.parent(read)), read.lineno) for read in reads]
    pipes = [line for label, line in uses if label in {"stdout", "stderr", "communicate"}]
    stopped = any(label in {"kill", "terminate"} for label, _ in uses)
    if pipes and min(pipes) > call.node.lineno and not stopped:
        yield Flag(call.node, "The child's output is read only after it has ended.")
