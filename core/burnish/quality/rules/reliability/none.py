"""Values that may be None, used as if they could not be."""

import ast

from burnish.index import api
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import (
    Flag,
    Flags,
    on_call,
    on_node,
    on_scope,
)
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import Call, call_at, summary_of, taker_of
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.conditions import is_caught, test_around, tested_paths, tests_over
from burnish.quality.semantic.effects import effect_of
from burnish.quality.semantic.names import is_optional, name_of
from burnish.quality.semantic.receivers import sure_name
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
    in_tests=False,
)
_OPTIONAL = members("re re.compile()", "match search fullmatch") | table(
    "shutil.which mimetypes.guess_extension importlib.util.find_spec inspect.getmodule "
    "inspect.getdoc cv2.imread"
)
# These search a document.
_FINDING = table("find select_one find_next find_parent findtext")
_PARSED_URLS = members("urllib.parse", "urlparse() urlsplit()")
_CONSUMERS = table("int float len os.path.join pathlib.Path json.loads")
_NONE_ERRORS = table("AttributeError TypeError")


def _always_gets_a_row(scope: Scope) -> bool:
    """Whether a function's SQL is of a kind that gives a row even from an empty table."""
    texts = (str(c.value).upper() for c in scope.tree.all(ast.Constant)[:200])
    words = ("COUNT(", "SUM(", "MAX(", "MIN(", "AVG(", "EXISTS", "RETURNING", "PRAGMA")
    return any(word in text for text in texts for word in words)


def _may_give_none(scope: Scope, call: Call) -> bool:
    if summary := summary_of(scope, call):
        return summary.may_return_none
    if call.name in _OPTIONAL or _is_a_search(scope, call):
        return True
    return _is_a_lookup(scope, call)


def _is_a_search(scope: Scope, call: Call) -> bool:
    """For a row of a database, or for an element of a document."""
    if call.method in frameworks.MAYBE_A_ROW and call.receiver and not call.args[1:]:
        return True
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
    return call.method == "fetchone" and not _always_gets_a_row(scope)


def _is_a_lookup(scope: Scope, call: Call) -> bool:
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
    if isinstance(parent, ast.Compare):
        is_searched = field == "comparators" and isinstance(parent.ops[0], ast.In | ast.NotIn)
        is_ordered = isinstance(parent.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        return len(parent.ops) == 1 and (is_searched or is_ordered)
    if isinstance(parent, ast.BinOp):
        return not isinstance(parent.op, ast.Mod | ast.BitOr)
    taker = taker_of(scope, node)
    return field == "iter" or (taker is not None and taker.name in _CONSUMERS)


def _tested_calls(scope: Scope) -> frozenset[str]:
    """The text of each call whose result a condition looks at, and does nothing more with."""
    tree = scope.tree
    tested = (
        it for it in tree.all(ast.Call) if test_around(tree, it) and not _needs_value(scope, it)
    )
    return frozenset(map(tree.text, tested)) - {""}


@on_call(NONE, "*")
def _maybe_none(scope: Scope, call: Call) -> Flags:
    tree = scope.tree
    use = next((use for use in _uses(scope, call) if _needs_value(scope, use)), None)
    if not use or not _may_give_none(scope, call) or is_caught(tree, use, _NONE_ERRORS):
        return
    if tree.text(call.node) in scope.get(_tested_calls):
        return
    subject = path_of(call.receiver)
    if not (subject and subject in tree.get(tested_paths) and tests_over(tree, call.node)):
        yield Flag(use, f"`{call.method}` can give None, which fails here.")


def _uses(scope: Scope, call: Call) -> list[ast.expr]:
    """The call itself, or the reads of the variable that holds its result, unless one tests it."""
    tree = scope.tree
    if call_at(scope, call.node) is not call:
        return []  # It is only made later, by `map` or the like.
    outer = tree.parent(call.node)
    result = outer if isinstance(outer, ast.Await) else call.node
    parent = tree.parent(result)
    name = path_of(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
    uses: list[ast.expr] = [result]
    if name:
        reads = [] if _is_looked_at(scope, name) else scope.bindings.reads.get(name, [])[:16]
        uses = [read for read in reads if scope.follow(read) is result]
    return uses


def _may_be_none(parameter: Binding) -> bool:
    return is_none(parameter.value) or is_optional(parameter.annotation)


@on_scope(NONE)
def _default_none(scope: Scope) -> Flags:
    for name, bindings in scope.bindings.local.items():
        if len(bindings) == 1 and bindings[0].kind == "parameter" and _may_be_none(bindings[0]):
            reads = (
                [] if name in scope.tree.get(tested_paths) else scope.bindings.reads.get(name, [])
            )
            for read in reads[:1]:
                if (
                    _needs_value(scope, read)
                    and not tests_over(scope.tree, read)
                    and not is_caught(scope.tree, read, _NONE_ERRORS)
                ):
                    yield Flag(
                        read,
                        f"`{name}` is None unless it is given."
                        if is_none(bindings[0].value)
                        else f"`{name}` can be None, which fails here.",
                    )


@on_node(NONE, ast.Attribute)
def _nullable(scope: Scope, node: ast.Attribute) -> Flags:
    tree, path = scope.tree, path_of(node)
    if not path or not _needs_value(scope, node) or path in tree.get(changes_of):
        return
    if _is_looked_at(scope, path) or is_caught(tree, node, _NONE_ERRORS):
        return
    if _may_be_absent(scope, node) and node is next(
        it for it in tree.all(ast.Attribute) if it.attr == node.attr
    ):
        yield Flag(node, f"`{path}` can be None, which fails here.")


def _is_looked_at(scope: Scope, path: str) -> bool:
    """Whether a condition is about the value itself, or about its id, as an ORM has it."""
    return not scope.get(_tested_values).isdisjoint((path, f"{path}_id"))


def _tested_values(scope: Scope) -> frozenset[str]:
    tree = scope.tree
    tested = (it for it in tree.all(ast.Name, ast.Attribute) if test_around(tree, it))
    return frozenset(path_of(it) for it in tested if not _needs_value(scope, it))


def _may_be_absent(scope: Scope, node: ast.Attribute) -> bool:
    owner = name_of(scope, node.value)
    if owner == "flask.request":
        return node.attr in frameworks.MAYBE_ABSENT
    if owner in _PARSED_URLS:
        return node.attr == "hostname"
    sure = sure_name(scope, node.value) if owner and scope.facts.knows(owner) else ""
    return bool(sure and scope.facts.project(api.is_nullable, f"{sure}.{node.attr}"))
