"""Values that are copied whole each time that they grow."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.loops import hot_loop, is_invariant
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import table

CONCAT = Rule(
    "string-concat-in-loop",
    "performance",
    "low",
    1046,
    what="text grown piece by piece",
    why="Each step may copy all the text so far. Collect the pieces and `join` them.",
    bad="""\
def listing(names):
    text = ""
    for name in names:
        text += name + "\\n"
    return text
""",
    good='def listing(names):\n    return "".join(name + "\\n" for name in names)\n',
)


def _accumulates(scope: Scope, node: ast.stmt, target: ast.expr) -> bool:
    """Whether a statement in a loop adds to a value that was started outside it."""
    loop = hot_loop(scope, node)
    if not loop or not path_of(target):
        return False
    if not isinstance(target, ast.Name):
        return is_invariant(scope, getattr(target, "value", target), loop) or path_of(
            target
        ).startswith("self.")
    return any(not scope.tree.inside(b.node, loop) for b in scope.bindings.reaching(target))


def _operands(scope: Scope, value: ast.expr) -> list[ast.expr]:
    """What an expression copies into its result."""
    match value:
        case ast.BinOp(op=ast.Add() | ast.BitOr()):
            first: ast.expr = value
            while isinstance(first, ast.BinOp):
                first = first.left
            return [first, value.right]
        case ast.List() | ast.Tuple() | ast.Set():
            return [item.value for item in value.elts if isinstance(item, ast.Starred)]
        case ast.Dict():
            return [item for key, item in zip(value.keys, value.values, strict=True) if not key]
        case ast.JoinedStr():
            return [part.value for part in value.values if isinstance(part, ast.FormattedValue)]
        case ast.Subscript(slice=ast.Slice(lower=ast.Constant() | ast.Name(), upper=None)):
            return [value.value]
    call = call_at(scope, value)
    return _copied_by(call) if call else []


_STACKING = table("concat append concatenate vstack hstack")


def _copied_by(call: Call) -> list[ast.expr]:
    if call.args and call.name.startswith(("pandas.concat", "numpy.")) and call.method in _STACKING:
        return list(getattr(call.args[0], "elts", call.args[:1]))
    if call.name in {"copy.deepcopy", "copy.copy"}:
        return call.args
    return [call.receiver] if call.receiver and call.method in {"union", "append"} else []


def _grown_type(scope: Scope, node: ast.Assign | ast.AugAssign) -> str:
    """The type of the value that a statement copies in each round, or ""."""
    if isinstance(node, ast.AugAssign):
        return _added_to_type(scope, node)
    path = path_of(node.targets[0])
    for operand in _operands(scope, node.value) if path else []:
        if path_of(operand) == path and _accumulates(scope, node, operand):
            fallback = "list" if isinstance(node.value, ast.Call | ast.Subscript) else ""
            return type_of(scope, node.value) or type_of(scope, operand) or fallback
    return ""


def _added_to_type(scope: Scope, node: ast.AugAssign) -> str:
    """`+=` copies only what cannot change in place."""
    kind = type_of(scope, node.target) or type_of(scope, node.value)
    copies = isinstance(node.op, ast.Add) and kind in {"str", "bytes", "tuple"}
    is_known = type_of(scope, node.target) or kind == "str"
    return kind if copies and is_known and _accumulates(scope, node, node.target) else ""


@on_node(CONCAT, ast.Assign, ast.AugAssign)
def _concatenated(scope: Scope, node: ast.Assign | ast.AugAssign) -> Flags:
    if not isinstance(node.value, ast.Subscript) and scope.ask(_grown_type, node, "") in {
        "str",
        "bytes",
    }:
        yield Flag(node, "The text so far may be copied in each round.")


COPY = Rule(
    "copy-in-loop",
    "performance",
    "low",
    407,
    codes=("RUF017",),
    what="collection copied whole to change it a little",
    why="The time grows with the square of its size. Change it in place, or combine once at the "
    "end.",
    bad="def flatten(rows):\n    return sum(rows, [])\n",
    good="def flatten(rows):\n    return [cell for row in rows for cell in row]\n",
    overlaps="needless-copy",
)


@on_node(COPY, ast.Assign, ast.AugAssign)
def _copied(scope: Scope, node: ast.Assign | ast.AugAssign) -> Flags:
    kind = scope.ask(_grown_type, node, "")
    is_arithmetic = kind in {"frame", "array"} and isinstance(node.value, ast.BinOp)
    is_cut = isinstance(node.value, ast.Subscript) and kind in {"str", "bytes"}
    if is_cut or (kind in {"list", "tuple", "set", "dict", "frame", "array"} and not is_arithmetic):
        yield Flag(
            node,
            "The whole collection is copied in each round.",
            "medium" if kind == "frame" else None,
        )


@on_call(COPY, "sum copy.deepcopy")
def _copying_call(scope: Scope, call: Call) -> Flags:
    if call.name == "sum":
        if isinstance(call.argument(1, "start"), ast.List | ast.Tuple):
            yield Flag(call.node, "`sum` copies the result so far for each list.")
    elif (
        call.args
        and (loop := hot_loop(scope, call.node))
        and is_invariant(scope, call.args[0], loop)
    ):
        yield Flag(call.node, "The same object is copied whole in each round.", "info")


NEEDLESS_COPY = Rule(
    "needless-copy",
    "performance",
    "low",
    1176,
    what="collection that is copied to no purpose",
    why="The copy takes time and memory in proportion to the data, and the result is the "
    "same without it.",
    bad="def ranked(scores):\n    return sorted(list(scores))\n",
    good="def ranked(scores):\n    return sorted(scores)\n",
    codes=("C403", "C404", "C411", "C413", "C414", "PERF101"),
)
