"""A loop that only fills a new list, set or dict becomes a comprehension."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from burnish.quality.refactoring.conditions import operand, opposite
from burnish.quality.refactoring.draft import Draft, Splice
from burnish.quality.refactoring.mentions import mentions_in
from burnish.quality.refactoring.variables import Variables, blocks_of
from burnish.quality.semantic.tree import path_of

_MAX_LOOPS = 2
_MAX_CLAUSES = 4
# These mean something else, or are not allowed, in the scope of a comprehension.
_BOUND_TO_SCOPE = (ast.Yield, ast.YieldFrom, ast.NamedExpr, ast.Await, ast.Starred)


def comprehensions(draft: Draft) -> Iterator[Splice]:
    """One for each such loop right after the empty collection is made."""
    variables = draft.tree.get(Variables)
    if variables.reads_its_frame:
        return
    blocks = [draft.function.body, *(block for it in variables.own for block in blocks_of(it))]
    for start, loop in (pair for block in blocks for pair in pairwise(block)):
        if isinstance(loop, ast.For) and (splice := _comprehension(draft, start, loop)):
            yield splice


def _empty(statement: ast.stmt) -> tuple[str, str, ast.expr] | None:
    """The name, the kind and the expression of a new collection."""
    match statement:
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
        ):
            kinds = {"[]": "append", "{}": "[]", "set()": "add"}
            is_small = isinstance(value, ast.List | ast.Dict | ast.Call)
            kind = kinds.get(ast.unparse(value)) if is_small else None
            return (name, kind, value) if kind else None
    return None


def _comprehension(draft: Draft, start: ast.stmt, loop: ast.For) -> Splice | None:
    if not (empty := _empty(start)) or not draft.has_own_lines(draft.tree.block(loop)):
        return None
    name, kind, value = empty
    clauses, last, is_safe = _clauses(draft, [loop])
    element = _element(draft, last, name, kind)
    end = loop.end_lineno or 0
    if element is None or len(clauses) > _MAX_CLAUSES or not _is_alone(draft, loop, name):
        return None
    parts, margin = [element[0], *clauses], draft.margin(start)
    head = margin + draft.source.text[draft.offsets(start)[0] : draft.offsets(value)[0]]
    comments = draft.comments_in(start.lineno, end)
    # A comment with a colon may be a directive, which means something else on another line.
    if "(" in head or "\n" in "".join((head, *parts)) or ":" in "".join(comments):
        return None
    lines = _laid_out(draft, head, parts, "[]" if kind == "append" else "{}")
    above = [margin + comment for comment in comments]
    return Splice(start.lineno, end, [*above, *lines], is_safe and element[1])


def _clauses(draft: Draft, block: list[ast.stmt]) -> tuple[list[str], ast.stmt | None, bool]:
    """The clauses that lead to the one statement at the heart of a loop, and if they are safe."""
    is_safe = True
    match block:
        case [ast.For(orelse=[]) as loop]:
            clause = f"for {draft.text(loop.target)} in {_source(draft, loop.iter)}"
            rest = loop.body
        case [ast.If(orelse=[]) as branch]:
            clause, rest = f"if {_plain(draft, branch.test)}", branch.body
        case [ast.If(body=[ast.Continue()], orelse=[]) as branch, _, *_]:
            condition = opposite(draft, branch.test)
            clause = "if " + f" {condition.word} ".join(condition.parts)
            rest, is_safe = block[1:], condition.safe
        case _:
            return [], block[0] if len(block) == 1 else None, True
    clauses, last, are_safe = _clauses(draft, rest)
    return [clause, *clauses], last, is_safe and are_safe


def _plain(draft: Draft, node: ast.expr) -> str:
    return draft.text(node) if isinstance(node, ast.BoolOp) else operand(draft, node, "")


def _source(draft: Draft, node: ast.expr) -> str:
    """A tuple may have been written with no brackets."""
    if not isinstance(node, ast.Tuple) or not node.elts:
        return _plain(draft, node)
    return f"({', '.join(map(draft.text, node.elts))}{',' * (len(node.elts) == 1)})"


def _element(draft: Draft, last: ast.stmt | None, name: str, kind: str) -> tuple[str, bool] | None:
    """What is added, and whether its parts still run in an order that cannot matter."""
    match last:
        case ast.Expr(ast.Call(func=method, args=[item], keywords=[])):
            is_bare = isinstance(item, ast.GeneratorExp) or path_of(method) != f"{name}.{kind}"
            return None if is_bare else (draft.text(item), True)
        case ast.Assign(targets=[ast.Subscript(value=ast.Name() as owner, slice=key)], value=item):
            has_slice = draft.tree.find(key, ast.Slice, ast.Lambda)
            if (owner.id, kind) != (name, "[]") or has_slice:
                return None
            # The loop works out the value first, and a comprehension the key.
            is_safe = _is_steady(draft, key) or _is_steady(draft, item)
            texts = (_source(draft, key), _source(draft, item))
            return ": ".join(texts), is_safe
    return None


def _is_steady(draft: Draft, node: ast.expr) -> bool:
    variables = draft.tree.get(Variables)
    return (
        isinstance(node, ast.Constant)
        or getattr(node, "id", "") in variables.local - variables.shared
    )


def _is_alone(draft: Draft, loop: ast.For, name: str) -> bool:
    """Whether nothing else can see the loop's variables, or the collection half full."""
    tree, variables = draft.tree, draft.tree.get(Variables)
    loops, live, whole = tree.find(loop, ast.For), variables.live[loop], variables.within[loop]
    names = [it.id for it in tree.find(loop, ast.Name)]
    if len(loops) > _MAX_LOOPS or tree.find(loop, *_BOUND_TO_SCOPE) or "super" in names:
        return False
    captured = variables.mentioned_in(draft.function.body).captures
    seen = live.after | live.on_raise | variables.needed([loop]) | variables.orphaned_by([loop])
    return not (
        names.count(name) > 1
        or name in live.on_raise
        or whole.writes & seen
        or (whole.writes | {name}) & (captured | variables.shared)
        or any(mentions_in(it.target).reads for it in loops)
    )


def _laid_out(draft: Draft, head: str, parts: list[str], brackets: str) -> list[str]:
    (opening, closing), text = tuple(brackets), " ".join(parts)
    if draft.fits(line := head + opening + text + closing):
        return [line]
    margin = head[: len(head) - len(head.lstrip())]
    inner = margin + draft.indent
    middle = [text] if draft.fits(inner + text) else parts
    return [head + opening, *(inner + part for part in middle), margin + closing]
