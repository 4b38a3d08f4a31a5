"""Values that are not what the code takes them for: None, spent or thrown away."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import (
    Flag,
    Flags,
    any_receiver,
    on_call,
    on_scope,
)
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, summary_of, taker_of
from burnish.quality.semantic.conditions import is_caught, tested_paths, tests_over
from burnish.quality.semantic.effects import effect_of
from burnish.quality.semantic.loops import hot_loop, is_rebound, source_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import is_none, label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table

NONE = Rule(
    "possible-none",
    "reliability",
    "low",
    476,
    what="result used without a check for None",
    why="When nothing is found, the next step fails far from the cause. Test for None first.",
    bad='import re\n\n\ndef year(text):\n    return re.search(r"\\d{4}", text).group()\n',
    good="""\
import re


def year(text):
    found = re.search(r"\\d{4}", text)
    return found.group() if found else None
""",
    needs_whole="block",
    type_error=True,
)
_OPTIONAL = members("re re.compile()", "match search fullmatch") | table(
    "shutil.which mimetypes.guess_extension importlib.util.find_spec inspect.getmodule "
    "inspect.getdoc cv2.imread"
)
# These search a document.
_FINDING = table("find select_one find_next find_parent findtext")
_CONSUMERS = table("int float len os.path.join pathlib.Path json.loads")
_NONE_ERRORS = table("AttributeError TypeError")


def _always_gets_a_row(scope: Scope) -> bool:
    """Whether a function's SQL is of a kind that gives a row even from an empty table."""
    texts = (str(c.value).upper() for c in scope.tree.all(ast.Constant)[:200])
    words = ("COUNT(", "SUM(", "MAX(", "MIN(", "AVG(", "EXISTS", "RETURNING", "PRAGMA")
    return any(word in text for text in texts for word in words)


def _may_give_none(scope: Scope, call: Call) -> bool:
    if call.name in _OPTIONAL or (
        call.method in frameworks.MAYBE_A_ROW and call.receiver and not call.args[1:]
    ):
        return not summary_of(scope, call)
    if call.method in _FINDING and (
        call.name.startswith(("bs4.", "lxml.", "xml."))
        or label_of(scope.tree.parent(call.node)) in {"text", "attrib", "get_text"}
    ):
        return True
    if (
        call.method == "get"
        and label_of(call.receiver) in {"query", "session"}
        and effect_of(scope, call)
    ):
        return True
    if call.method == "fetchone":
        return not _always_gets_a_row(scope)
    if summary := summary_of(scope, call):
        return summary.may_return_none
    if call.name == "next":
        return is_none(call.argument(1))
    return (
        call.method in {"get", "getenv"}
        and len(call.args) == len(call.arguments) == 1
        and _is_mapping(scope, call)
    )


def _is_mapping(scope: Scope, call: Call) -> bool:
    """Whether a `get` is a mapping's, and not an HTTP client's or a store's."""
    if type_of(scope, call.receiver) == "dict" or call.name.startswith("os."):
        return True
    key = call.args[0]
    if mentions(label_of(call.receiver), _CLIENTS) or call.name.startswith(
        ("requests", "httpx", "aiohttp")
    ):
        return False
    if isinstance(key, ast.Constant):
        return isinstance(key.value, str) and "/" not in key.value
    parameter = scope.parameter(call.receiver)
    return parameter is not None and not parameter.annotation and parameter.name != "self"


_CLIENTS = table("client session http api objects app router requests queue")


def _needs_value(scope: Scope, node: ast.AST) -> bool:
    parent, field = scope.tree.parent(node), scope.tree.field(node)
    if isinstance(parent, ast.Attribute | ast.Subscript):
        return field == "value"
    if isinstance(parent, ast.Assign):
        return isinstance(parent.targets[0], ast.Tuple)
    if isinstance(parent, ast.BinOp):
        return not isinstance(parent.op, ast.Mod | ast.BitOr)
    taker = taker_of(scope, node)
    return field == "iter" or (taker is not None and taker.name in _CONSUMERS)


@on_call(NONE, "*")
def _maybe_none(scope: Scope, call: Call) -> Flags:
    tree = scope.tree
    outer = tree.parent(call.node)
    result = outer if isinstance(outer, ast.Await) else call.node
    parent = tree.parent(result)
    name = path_of(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
    uses: list[ast.expr] = [result]
    if name:
        reads = [] if name in tree.get(tested_paths) else scope.bindings.reads.get(name, [])[:16]
        uses = [read for read in reads if scope.follow(read) is result]
    use = next((use for use in uses if _needs_value(scope, use)), None)
    if not use or not _may_give_none(scope, call) or is_caught(tree, use, _NONE_ERRORS):
        return
    subject = path_of(call.receiver)
    if not (subject and subject in tree.get(tested_paths) and tests_over(tree, call.node)):
        yield Flag(use, f"`{call.method}` can give None, which fails here.")


@on_scope(NONE)
def _default_none(scope: Scope) -> Flags:
    for name, bindings in scope.bindings.local.items():
        if len(bindings) == 1 and bindings[0].kind == "parameter" and is_none(bindings[0].value):
            reads = (
                [] if name in scope.tree.get(tested_paths) else scope.bindings.reads.get(name, [])
            )
            for read in reads[:1]:
                if (
                    _needs_value(scope, read)
                    and not tests_over(scope.tree, read)
                    and not is_caught(scope.tree, read, _NONE_ERRORS)
                ):
                    yield Flag(read, f"`{name}` is None unless it is given.")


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
