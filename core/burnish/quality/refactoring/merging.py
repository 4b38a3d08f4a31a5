"""Merged conditions: an `if` that holds only an `if`, and two that do the same thing."""

import ast
from collections.abc import Iterator

from burnish.quality.refactoring.conditions import header, is_written_elif, joined
from burnish.quality.refactoring.draft import Draft, Splice
from burnish.quality.refactoring.exits import always_leaves

_MAX_OPERANDS = 4


def merged_conditions(draft: Draft) -> Iterator[Splice]:
    """Outermost first."""
    for node in draft.tree.all(ast.If):
        if draft.has_own_lines([node]) and draft.has_own_lines(node.body):
            yield from filter(None, (_with_inner(draft, node), _with_next(draft, node)))


def _header(draft: Draft, first: ast.If, second: ast.If, word: str) -> list[str] | None:
    tests = [first.test, second.test]
    groups = [group for test in tests for group in draft.tree.find(test, ast.BoolOp)]
    if 2 + sum(len(group.values) - 1 for group in groups) > _MAX_OPERANDS:
        return None
    if not draft.has_own_lines(second.body) or any("\n" in draft.text(it) for it in tests):
        return None
    if draft.comments_in(second.lineno, draft.extent(second.body)[0] - 1):
        return None
    return header(draft, first, joined(draft, tests, word))


def _with_inner(draft: Draft, node: ast.If) -> Splice | None:
    inner = node.body[0]
    if len(node.body) > 1 or node.orelse or not isinstance(inner, ast.If) or inner.orelse:
        return None
    (top, last), margin = draft.extent(node.body), draft.margin(node)
    above = [margin + comment for comment in draft.comments_in(top, inner.lineno - 1)]
    head = _header(draft, node, inner, "and")
    if head is None or (above and is_written_elif(draft, node)):
        return None
    start, end = draft.extent(inner.body)
    body = draft.moved(start, end, draft.margin(inner.body[0]), draft.margin(inner))
    return Splice(node.lineno, end, [*above, *head, *body]) if end == last else None


def _with_next(draft: Draft, node: ast.If) -> Splice | None:
    """`elif` runs only if the first test fails; a second `if` too, where the first one leaves."""
    second = node.orelse[0] if node.orelse else next(draft.tree.following(node), None)
    if not isinstance(second, ast.If):
        return None
    if not (is_written_elif(draft, second) if node.orelse else _both_leave(draft, node, second)):
        return None
    own, other = draft.extent(node.body), draft.extent(second.body)
    if draft.span(*own) != draft.span(*other) or draft.comments_in(own[1] + 1, second.lineno):
        return None
    head = _header(draft, node, second, "or")
    return Splice(node.lineno, other[1], [*head, *draft.span(*own)]) if head else None


def _both_leave(draft: Draft, first: ast.If, second: ast.If) -> bool:
    return always_leaves(first.body) and not second.orelse and not is_written_elif(draft, first)
