"""Code that reads as if it did one thing, and does another."""

import ast

from burnish.index import api
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node, on_scope
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, call_at, own_calls
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.conditions import contexts_around
from burnish.quality.semantic.loops import loops_around
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

DURATION = Rule(
    "wrong-duration",
    "reliability",
    "low",
    682,
    what="length of time that can come out wrong",
    why="`timedelta.seconds` drops the days, and `time.time()` jumps when the clock is set. Use "
    "`total_seconds()` and `time.monotonic()`.",
    bad="def age(start, end):\n    return (end - start).seconds\n",
    good="def age(start, end):\n    return (end - start).total_seconds()\n",
)


def _difference(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        return [node.left, node.right]
    return []


def _is_duration(scope: Scope, node: ast.expr) -> bool:
    name = name_of(scope, node)
    known = name if not scope.facts.knows(name) else scope.facts.project(api.external, name)
    return known in {"datetime.timedelta()", frameworks.DURATION_FIELD} or bool(
        _difference(scope.follow(node))
    )


@on_node(DURATION, ast.Attribute)
def _days_dropped(scope: Scope, node: ast.Attribute) -> Flags:
    if node.attr != "seconds" or not _is_duration(scope, node.value):
        return
    if all(other.attr != "days" for other in scope.tree.all(ast.Attribute)):
        yield Flag(node, "`seconds` leaves out whole days; use `total_seconds()`.")


@on_call(DURATION, "time.time")
def _wall_clock(scope: Scope, call: Call) -> Flags:
    sides = _difference(scope.tree.parent(call.node) or call.node)
    started = call_at(scope, scope.follow(sides[1])) if sides else None
    if started and started is not call and started.name == call.name:
        yield Flag(call.node, "The clock may be set meanwhile; use `time.monotonic()`.", "info")


WAIT = Rule(
    "unchecked-wakeup",
    "reliability",
    "low",
    367,
    what="wait on a condition outside a loop",
    why="Another thread may get there first, so the test must be made again. Use `while`, or "
    "`wait_for`.",
    bad="""\
def take(ready, items):
    with ready:
        if not items:
            ready.wait()
        return items.pop()
""",
    good="""\
def take(ready, items):
    with ready:
        ready.wait_for(lambda: items)
        return items.pop()
""",
)


@on_call(WAIT, ".wait")
def _woken(scope: Scope, call: Call) -> Flags:
    tree, subject = scope.tree, path_of(call.receiver)
    is_held = subject and subject in map(path_of, contexts_around(tree, call.node))
    is_tested = isinstance(tree.parent(tree.statement(call.node)), ast.If)
    if is_held and is_tested and not call.arguments and not loops_around(scope, call.node):
        yield Flag(call.node, "What was tested may no longer hold when this returns.")


ERROR_VALUE = Rule(
    "error-as-result",
    "reliability",
    "low",
    393,
    what="error message returned in place of a result",
    why="The caller goes on with the message as if it were the answer. Raise an exception.",
    bad="""\
def share(total, people):
    if people < 1:
        return "Error: nobody to share with"
    return total / people
""",
    good="""\
def share(total, people):
    if people < 1:
        raise ValueError("nobody to share with")
    return total / people
""",
)
_COMPLAINTS = ("error", "invalid", "failed", "cannot")


@on_scope(ERROR_VALUE)
def _complains(scope: Scope) -> Flags:
    values = [node.value for node in scope.tree.all(ast.Return) if node.value]
    complaint = next((it for it in values if _opening(it).lower().startswith(_COMPLAINTS)), None)
    if not complaint or (scope.function and scope.function.decorator_list):
        return
    if any(_is_data(scope, value) for value in values):
        yield Flag(complaint, "Other paths return data, and this one an error message.")


def _opening(value: ast.expr) -> str:
    first = value.values[0] if isinstance(value, ast.JoinedStr) and value.values else value
    return label_of(first) if isinstance(first, ast.Constant) else ""


def _is_data(scope: Scope, value: ast.expr) -> bool:
    made = scope.follow(value)
    is_arithmetic = isinstance(made, ast.BinOp) and isinstance(made.op, ast.Div | ast.Sub)
    return is_arithmetic or type_of(scope, value) in {"int", "float", "list", "dict", "set"}


ALTERNATIVE = Rule(
    "uncompared-alternative",
    "reliability",
    "medium",
    571,
    what="`or` with a value that is compared with nothing",
    why="The value is true by itself, so the result is never false. Use `in`.",
    bad='def may_edit(role):\n    return role == "admin" or "editor"\n',
    good='def may_edit(role):\n    return role in {"admin", "editor"}\n',
)


@on_node(ALTERNATIVE, ast.Return, ast.Assign)
def _always_true(_scope: Scope, node: ast.Return | ast.Assign) -> Flags:
    match node.value:
        case ast.BoolOp(
            ast.Or(),
            [ast.Compare(_, [ast.Eq()], [ast.Constant(str())]), *_, ast.Constant(str(text))],
        ) if text:
            yield Flag(node.value.values[-1], "This is always true; nothing is compared with it.")


ARGUMENT = Rule(
    "argument-changed",
    "reliability",
    "info",
    374,
    what="argument that is changed and returned as if it were a new value",
    why="The caller's own list or dict changes too. Work on a copy, or return nothing.",
    bad='def with_retries(config):\n    config["retries"] = 3\n    return config\n',
    good='def with_retries(config):\n    return config | {"retries": 3}\n',
)
_TO_FILL = table(
    "self cls acc cache memo seen visited out output result results response inplace place"
)


@on_node(ARGUMENT, ast.Return)
def _handed_back(scope: Scope, node: ast.Return) -> Flags:
    parameter = scope.parameter(node.value)
    if not parameter or parameter.value or scope.outer or scope.name.startswith("_"):
        return
    if mentions(f"{scope.name} {parameter.name}", _TO_FILL) or own_calls(scope):
        return
    for change in scope.tree.get(changes_of).get(parameter.name, [])[:1]:
        if change.how not in {"rebind", "augment", "write", "put"}:
            yield Flag(change.node, f"This changes the caller's `{parameter.name}`.")
