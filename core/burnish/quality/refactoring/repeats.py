"""Finding the other copies of a block, in the same file."""

import ast
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from burnish.quality.refactoring.catalogue import Target
from burnish.quality.refactoring.copies import Copy, have_one_shape, likeness
from burnish.quality.refactoring.draft import Draft
from burnish.quality.semantic.tree import FUNCTIONS, Function, Tree

_MIN_NODES = 24
_STARTS = 4
_REACH = 12


def groups_near(target: Target, line: int) -> Iterator[list[Copy]]:
    """Each run near the line, and then the runs that are like it."""
    draft_of = cache(partial(Draft.of, target.module.source, width=target.width))
    draft, seen = draft_of(target.function), set()
    statements = [it for it in draft.tree.nodes[1:] if isinstance(it, ast.stmt)]
    for start in islice((it for it in statements if it.lineno >= line), _STARTS):
        twins = list(_twins(target, start))
        for run, back in _runs(draft.tree, start):
            own = Copy(target.function, draft, run)
            if own.lines in seen or len(own.nodes) < _MIN_NODES:
                continue
            others = (_beside(it, draft_of(it), node, back, len(run)) for it, node in twins)
            if alike := [it for it in others if it.run and likeness(own, it)]:
                seen.add(own.lines)
                yield [own, *alike]


def _twins(target: Target, start: ast.stmt) -> Iterator[tuple[Function, ast.stmt]]:
    for function in (it.node for it in target.module.functions):
        pending: list[ast.AST] = list(function.body)
        while pending:
            node = pending.pop()
            if (
                isinstance(node, ast.stmt)
                and node.lineno != start.lineno
                and have_one_shape(node, start)
            ):
                yield function, node
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.expr)):
                pending.extend(ast.iter_child_nodes(node))


def _runs(tree: Tree, start: ast.stmt) -> Iterator[tuple[list[ast.stmt], int]]:
    """Those that hold a statement, with how many come before it."""
    block = tree.block(start)
    at = block.index(start)
    for back in range(min(at, _STARTS) + 1):
        for end in range(at + 1, min(len(block), at + _REACH) + 1):
            yield block[at - back : end], back


def _beside(function: Function, draft: Draft, node: ast.stmt, back: int, length: int) -> Copy:
    place = (node.lineno, node.col_offset)
    own = next(it for it in draft.tree.all(type(node)) if (it.lineno, it.col_offset) == place)
    block = draft.tree.block(own)
    first = block.index(own) - back
    return Copy(function, draft, block[first : first + length] if first >= 0 else [])
