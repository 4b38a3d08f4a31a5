"""Small slips that read well: an eager default, a pattern's class, a decided test."""

import ast
import re

from burnish.index import api
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node
from burnish.quality.rules.reliability.exceptions import BROKEN_LOGGING
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.conditions import is_caught
from burnish.quality.semantic.effects import LOG_LEVELS
from burnish.quality.semantic.names import name_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.words import members

EAGER = Rule(
    "eager-default",
    "reliability",
    "low",
    248,
    what="default that is looked up even when it is not needed",
    why="Arguments are evaluated first, so a missing second key raises though the first is there.",
    bad='def title(page):\n    return page.get("title", page["name"])\n',
    good='def title(page):\n    return page["title"] if "title" in page else page["name"]\n',
    in_tests=False,
)


@on_call(EAGER, ".get")
def _eager(scope: Scope, call: Call) -> Flags:
    match call.args:
        case [_, ast.Subscript(holder) as default] if (
            path_of(holder) == path_of(call.receiver) != ""
        ):
            if not is_caught(scope.tree, default, frozenset({"KeyError", "LookupError"})):
                yield Flag(
                    default, "This is looked up, and may raise, even if the first key is there."
                )


PATTERN = Rule(
    "misread-pattern",
    "reliability",
    "low",
    185,
    what="pattern that matches other text than it seems to",
    why="In brackets, `|` is one more character, and `A-z` includes `[`, `^` and `_`.",
    bad='import re\n\nSPAN = re.compile(r"\\d+[h|m]")\n',
    good='import re\n\nSPAN = re.compile(r"\\d+[hm]")\n',
)
_ALTERNATIVES = re.compile(r"(?<!\\)\[\^?[\w.-]+(?:\|[\w.-]+)+\]|(?<!\\)\[[^\]\[]*A-z[^\]\[]*\]")


@on_call(PATTERN, members("re", "compile match search fullmatch findall finditer sub split"))
def _class_of_characters(scope: Scope, call: Call) -> Flags:
    pattern = call.argument(0, "pattern")
    if pattern and (found := _ALTERNATIVES.search(text_of(scope, pattern)[:2000])):
        extra = "`|`" if "|" in found[0] else "punctuation"
        yield Flag(pattern, f"`{found[0][:40]}` is any one of these characters, {extra} included.")


DECIDED = Rule(
    "decided-condition",
    "reliability",
    "low",
    570,
    what="condition that an earlier exit has decided",
    why="One of its branches can never run. Remove the test, or test what was meant.",
    bad="""\
def greet(name):
    if not name:
        return "Hello"
    if name:
        name = name.title()
    return f"Hello, {name}"
""",
    good="""\
def greet(name):
    if not name:
        return "Hello"
    return f"Hello, {name.title()}"
""",
)
_MAX_NODES = 12
_OPPOSITES = {"Is()": "IsNot()", "Eq()": "NotEq()", "In()": "NotIn()"}


def _claim(test: ast.expr) -> str:
    """The same for a condition and for its opposite."""
    while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test = test.operand
    text = ast.dump(test)
    for plain, opposite in _OPPOSITES.items() if isinstance(test, ast.Compare) else ():
        text = text.replace(opposite, plain)
    return text


@on_node(DECIDED, ast.If)
def _tested_again(scope: Scope, node: ast.If) -> Flags:
    tree = scope.tree
    if node.orelse or not isinstance(node.body[-1], ast.Return | ast.Raise | ast.Continue):
        return
    if tree.size(node.test) > _MAX_NODES or tree.find(
        node.test, ast.Call, ast.NamedExpr, ast.Await
    ):
        return
    names = {name.id for name in tree.find(node.test, ast.Name)}
    is_shared = (
        bool(tree.find(node.test, ast.Attribute, ast.Subscript))
        or not names <= scope.bindings.local.keys()
    )
    for later in tree.following(node):
        if isinstance(later, ast.If) and _is_part_of(later.test, node.test):
            yield Flag(later.test, "An earlier exit has already decided this.")
            return
        is_used = not names.isdisjoint(name.id for name in tree.find(later, ast.Name))
        may_change = (is_used or is_shared) and tree.find(
            later, ast.Call, ast.Await, ast.Yield, ast.withitem, ast.Subscript
        )
        if may_change or any(
            changes_in(tree, later, path_of(it), 1)
            for it in tree.find(node.test, ast.Name, ast.Attribute)
        ):
            return


def _is_part_of(later: ast.expr, earlier: ast.expr) -> bool:
    parts = later.values if isinstance(later, ast.BoolOp) else [later]
    small = (
        it for it in parts if isinstance(it, ast.Name | ast.Attribute | ast.UnaryOp | ast.Compare)
    )
    return _claim(earlier) in map(_claim, small)


@on_call(BROKEN_LOGGING, any_receiver(LOG_LEVELS - {"log"}))
def _braces(scope: Scope, call: Call) -> Flags:
    """Ruff's finding is dropped where a logger is imported, as it may be of another kind."""
    text = text_of(scope, call.argument(0))
    has_braces = len(call.args) > 1 and "{}" in text and "%" not in text
    if has_braces and scope.facts.project(api.is_standard_logger, name_of(scope, call.receiver)):
        yield Flag(call.node, "The standard logger fills `%s`, and not `{}`.")
