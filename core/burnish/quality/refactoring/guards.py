"""Guard clauses: the short case leaves early, and the long one loses a level of indentation."""

import ast
from collections.abc import Iterator

from burnish.quality.refactoring.conditions import header, is_written_elif, opposite
from burnish.quality.refactoring.draft import Draft, Splice
from burnish.quality.refactoring.exits import always_leaves, exit_after
from burnish.quality.rules.maintainability.branching import block_depths
from burnish.quality.semantic.tree import is_none

_MIN_DEPTH = 3
_MAX_GUARD_LINES = 8


def guard_clauses(draft: Draft) -> Iterator[Splice]:
    """One for each `if` that holds deep code, outermost first."""
    for node in draft.tree.all(ast.If):
        if is_written_elif(draft, node):
            continue
        rungs = _rungs(draft, node)
        blocks = [*(rung.body for rung in rungs), rungs[-1].orelse, draft.tree.block(node)]
        if all(map(draft.has_own_lines, blocks)):
            yield from filter(None, (_inverted(draft, node), _without_else(draft, rungs)))


def _rungs(draft: Draft, node: ast.If) -> list[ast.If]:
    match node.orelse:
        case [ast.If() as rung] if is_written_elif(draft, rung):
            return [node, *_rungs(draft, rung)]
    return [node]


def _lines(block: list[ast.stmt]) -> int:
    return (block[-1].end_lineno or 0) - block[0].lineno + 1 if block else 0


def _is_deep(draft: Draft, block: list[ast.stmt]) -> bool:
    depths = draft.tree.get(block_depths)
    inner = (node for it in block for node in draft.tree.walk(it) if node in depths)
    return any(depths[node][0] >= _MIN_DEPTH for node in inner)


def _exit(draft: Draft, node: ast.If) -> str:
    word = exit_after(draft.tree, node)
    values = [it.value for it in draft.tree.all(ast.Return) if it.value and not is_none(it.value)]
    return "return None" if word == "return" and values else word


def _as_guard(draft: Draft, node: ast.If, block: list[ast.stmt]) -> list[str] | None:
    """The lines of a branch, with a jump at the end if it has none."""
    margin = draft.margin(node.body[0])
    lines = draft.moved(*draft.extent(block), draft.margin(block[0]), margin) if block else []
    if always_leaves(block):
        return lines
    jump = _exit(draft, node)
    if not jump or _lines(block) > _MAX_GUARD_LINES:
        return None
    return [*(line for line in lines if line != f"{margin}pass"), margin + jump]


def _dedented(draft: Draft, node: ast.If, block: list[ast.stmt]) -> list[str]:
    lines = draft.moved(*draft.extent(block), draft.margin(block[0]), draft.margin(node))
    return lines if not lines[0].strip() or _lines(block) <= _MAX_GUARD_LINES else ["", *lines]


def _inverted(draft: Draft, node: ast.If) -> Splice | None:
    """`if not test:` and the short case, then the body."""
    is_lopsided = _lines(node.orelse) <= min(_MAX_GUARD_LINES, _lines(node.body) // 2)
    if len(_rungs(draft, node)) > 1 or not (is_lopsided and _is_deep(draft, node.body)):
        return None
    condition, end = opposite(draft, node.test), draft.extent(node.body)[1]
    guard = _as_guard(draft, node, node.orelse)
    if node.orelse:
        start, last = draft.extent(node.orelse)
        guard = None if draft.comments_in(end + 1, start - 1) else guard
    else:
        guard, last = (guard, end) if guard else _last_word(draft, node, end)
    head = header(draft, node, condition)
    # A pragma is about the branch under it, which would be the other one.
    if not (head and guard) or "pragma" in head[-1]:
        return None
    lines = [*head, *guard, *_dedented(draft, node, node.body)]
    return Splice(node.lineno, last, lines, condition.safe)


def _last_word(draft: Draft, node: ast.If, end: int) -> tuple[list[str] | None, int]:
    """The `return` or `raise` right after an `if` as its guard, and the last line to replace."""
    after = next(draft.tree.following(node), None)
    if not isinstance(after, ast.Return | ast.Raise):
        return None, end
    last, margins = after.end_lineno or 0, (draft.margin(node), draft.margin(node.body[0]))
    if always_leaves(node.body) and _lines([after]) <= _MAX_GUARD_LINES:
        return draft.moved(min([after.lineno, *_commented(draft, end)]), last, *margins), last
    is_plain = isinstance(after, ast.Return) and isinstance(after.value, ast.Name | ast.Constant)
    return ([margins[1] + draft.text(after)] if is_plain else None), end


def _commented(draft: Draft, after: int) -> list[int]:
    return [line for line in draft.comments if line > after]


def _without_else(draft: Draft, rungs: list[ast.If]) -> Splice | None:
    """Each branch leaves, so what `else` holds can follow them."""
    node, otherwise = rungs[0], rungs[-1].orelse
    guards = [_as_guard(draft, node, rung.body) for rung in rungs]
    is_lopsided = all(
        always_leaves(rung.body) or 2 * _lines(rung.body) <= _lines(otherwise) for rung in rungs
    )
    if not (all(guards) and is_lopsided and _is_deep(draft, otherwise)):
        return None
    lines, done = list[str](), node.lineno - 1
    for rung, guard in zip(rungs, guards, strict=True):
        start, end = draft.extent(rung.body)
        head = draft.span(done + 1, start - 1)
        at = rung.lineno - done - 1
        head[at] = head[at] if rung is node else head[at].replace("elif", "if", 1)
        lines, done = [*lines, *head, *(guard or ())], end
    start, last = draft.extent(otherwise)
    if start - 1 in draft.comments:
        return None
    above = [line for line in draft.span(done + 1, start - 2) if line.strip()]
    rest = _dedented(draft, node, otherwise)
    return Splice(node.lineno, last, [*lines, *([""] if above else []), *above, *rest])
