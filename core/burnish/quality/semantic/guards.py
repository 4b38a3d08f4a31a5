"""The values that a function checks before it trusts them.

A check on one value also covers those that it was made from: testing `urlparse(url).hostname`
against an allow-list checks `url`. Tests for presence, length or type check nothing.
"""

import ast

from burnish.quality.semantic.calls import Call, calls_of, methods_called, summary_of
from burnish.quality.semantic.conditions import test_around
from burnish.quality.semantic.names import local_part
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import is_none, label_of, path_of
from burnish.quality.semantic.words import mentions, table

_SHAPES = table(
    "fullmatch  isalnum isalpha isdigit isdecimal isnumeric isidentifier issubset "
    "is_relative_to relative_to commonpath"
)
_VALIDATING = table(
    "validate valid check ensure verify assert require allowed safe permitted trusted within "
    "inside guard reject"
)
_NORMALISING = table("realpath abspath normpath resolve")
_ADDRESS_PARTS = table("netloc hostname host is_private is_global is_loopback")
_WHOLE = table("self cls request req")


def key_of(scope: Scope, node: ast.AST) -> str:
    """What two spellings of one value share: a path, or the text of a lookup."""
    if isinstance(node, ast.Subscript | ast.Call) and scope.tree.size(node) < 12:
        return scope.tree.text(node) or "?"
    return path_of(node) or "?"


def checked_values(scope: Scope, danger: str) -> frozenset[str]:
    """The keys of the values that are checked against a danger: path, url or text."""
    return scope.ask(_checked, danger, frozenset[str]())


def _checked(scope: Scope, danger: str) -> frozenset[str]:
    tree = scope.tree
    work: list[ast.AST] = []
    for compare in tree.all(ast.Compare):
        work += _compared(compare, danger)
    for call in scope.get(calls_of).values():
        if _is_check(scope, call, danger):
            work += filter(None, [call.receiver, *call.arguments])
    if danger == "url":
        parts = [a for a in tree.all(ast.Attribute) if a.attr in _ADDRESS_PARTS]
        work += [part for part in parts if test_around(tree, part)]
    seen: set[ast.AST] = set()
    keys = set()
    while work:
        node = work.pop()
        if node not in seen:
            seen.add(node)
            keys.add(key_of(scope, node))
            work += _made_from(scope, node)
    return frozenset(keys - _WHOLE - {"?"})


def _compared(compare: ast.Compare, danger: str) -> list[ast.expr]:
    left, right = compare.left, compare.comparators[0]
    if isinstance(compare.ops[0], ast.In | ast.NotIn):
        if isinstance(left, ast.Constant):
            forbidden = {"..", "/", "\\"} if danger == "path" else {"\n", "\r"}
            return [right] if left.value in forbidden else []
        return [left, right] if label_of(right) == "parents" else [left]
    if not isinstance(compare.ops[0], ast.Eq | ast.NotEq) or danger == "text":
        return []
    plain = any(is_none(side) or isinstance(side, ast.Constant) for side in (left, right))
    return [] if plain else [left, right]


def _is_check(scope: Scope, call: Call, danger: str) -> bool:
    if call.method in {"match", "search"}:
        return call.name.startswith("re.") or label_of(call.receiver).isupper()
    if call.method in _SHAPES:
        return True
    tree = scope.tree
    tested = test_around(tree, call.node) is not None
    if call.method == "startswith":
        normalised = bool(_NORMALISING & scope.get(methods_called))
        return tested and (danger == "url" or (danger == "path" and normalised))
    if not tested and not isinstance(tree.parent(call.node), ast.Expr):
        return False
    if mentions(call.method, _VALIDATING):
        return not call.name.startswith("subprocess.")
    summary = summary_of(scope, call)
    return tested and bool(local_part(call.name)) and not (summary and summary.effect)


def _made_from(scope: Scope, node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Name):
        return [binding.value for binding in scope.bindings.reaching(node) if binding.value]
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return [] if isinstance(node.slice.value, str) else [node.value]
    if isinstance(node, ast.Call) and label_of(node) == "get":
        return []
    return [child for child in ast.iter_child_nodes(node) if child in scope.tree.position]
