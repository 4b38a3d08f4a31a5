"""Values that are not what the code takes them for: spent or thrown away."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import (
    Flag,
    Flags,
    any_receiver,
    on_call,
    on_scope,
)
from burnish.quality.semantic.calls import Call, taker_of
from burnish.quality.semantic.conditions import tests_over
from burnish.quality.semantic.loops import hot_loop, is_rebound, source_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import table

SPENT = Rule(
    "exhausted-iterator",
    "reliability",
    "medium",
    672,
    what="iterator read twice",
    why="The first pass uses it up, and the second sees nothing. Keep the items in a list.",
    bad="""\
def spread(texts):
    values = map(float, texts)
    return max(values) - min(values)
""",
    good="""\
def spread(texts):
    values = list(map(float, texts))
    return max(values) - min(values)
""",
)
_DRAINING = table("list tuple set dict sorted sum min max join Counter extend frozenset")


def _drains(scope: Scope, read: ast.Name) -> bool:
    parent, taker = scope.tree.parent(read), taker_of(scope, read)
    if isinstance(parent, ast.For):
        return not scope.tree.find(parent, ast.Break, ast.Return)
    return isinstance(parent, ast.comprehension) or (
        taker is not None and taker.method in _DRAINING
    )


def _is_drained_each_round(scope: Scope, read: ast.Name) -> bool:
    loop = hot_loop(scope, read)
    source = source_of(loop) if loop else None
    # A loop inside one over the same iterator takes the rest of it on purpose.
    if not loop or not source or read.id in map(path_of, scope.tree.find(source, ast.Name)):
        return False
    return not is_rebound(scope, read, loop)


@on_scope(SPENT)
def _spent(scope: Scope) -> Flags:
    for name, bindings in scope.bindings.local.items():
        reads = scope.bindings.reads.get(name, [])[:16]
        if len(bindings) > 1 or not reads:
            continue
        if type_of(scope, reads[0]) == "iterator":
            late = _second_passes(scope, reads) + [
                r for r in reads if _drains(scope, r) and _is_drained_each_round(scope, r)
            ]
            yield from (Flag(read, f"`{name}` is used up by now.") for read in late[:1])
        elif label_of(getattr(bindings[0].annotation, "value", None)) == "Iterable":
            for read in _second_passes(scope, reads)[:1]:
                yield Flag(read, f"If `{name}` is an iterator, it is used up by now.", "low")


def _second_passes(scope: Scope, reads: list[ast.Name]) -> list[ast.Name]:
    return [r for r in reads if _drains(scope, r) and not tests_over(scope.tree, r)][1:]


DISCARDED = Rule(
    "discarded-result",
    "reliability",
    "medium",
    252,
    what="new value thrown away",
    why="The call changes nothing in place; it returns the result. Assign it.",
    bad="def tidy(name):\n    name.strip()\n    return name\n",
    good="def tidy(name):\n    return name.strip()\n",
    overlaps="useless-expression",
    in_cells=False,
)


@on_call(
    DISCARDED,
    "sorted reversed map filter",
    any_receiver(
        table(
            "strip lstrip rstrip lower upper casefold replace removeprefix removesuffix dropna "
            "fillna sort_values"
        )
    ),
)
def _discarded(scope: Scope, call: Call) -> Flags:
    statement = scope.tree.parent(call.node)
    if (
        not isinstance(statement, ast.Expr)
        or "inplace" in call.keywords
        or isinstance(scope.tree.parent(statement), ast.Try | ast.With)
    ):
        return
    if call.method != "replace" or (
        len(call.args) > 1
        and all(type_of(scope, a) == "str" for a in call.args)
        and not call.name.startswith("os.")
    ):
        sure = call.receiver is None or type_of(scope, call.receiver) in {"str", "frame"}
        yield Flag(
            call.node, f"The result of `{call.method}` is not used.", None if sure else "low"
        )
