"""The blocks worth extracting: those that lower the penalty most and read as one step."""

import ast
import math
from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass

from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.blocks import Block, is_central, movable, yields
from burnish.quality.refactoring.conditions import is_written_elif
from burnish.quality.refactoring.draft import Draft, top_of
from burnish.quality.refactoring.jobs import jobs_of
from burnish.quality.refactoring.sizes import Size, Sizes
from burnish.quality.refactoring.variables import Names, Variables, blocks_of
from burnish.quality.semantic.tree import FUNCTIONS, is_filler

MAX_INPUTS = 5
MAX_OUTPUTS = 3
_MIN_SIZE = 8
_MAX_SHARE = 0.8
_MAX_STATEMENTS = 25
_ENOUGH = 6
# What a reader pays for each, where taking out a whole limit's worth of paths or lines earns 1.
_COSTS = {
    "call": 0.25,
    "whole body": -0.1,
    "cut within a paragraph": 0.2,
    "further heading": 0.16,
    "further paragraph": 0.06,
    "input": 0.04,
    "input past the third": 0.12,
    "second output": 0.2,
    "third output": 0.3,
    "input that comes back": 0.15,
    "input made just before": 0.2,
    "output set in passing": 0.15,
    "function passed in": 0.3,
    "result to test": 0.2,
    "yield": 0.1,
}


@dataclass(frozen=True)
class _Run:
    statements: list[ast.stmt]
    appeal: float


def best_blocks(draft: Draft, limits: Thresholds, part: str, responses: Names) -> list[Block]:
    """Best first. Each does one job, is within the limits, and has a short signature."""
    if draft.tree.get(Variables).reads_its_frame:
        return []
    found: list[tuple[float, Block]] = []
    for run in sorted(_runs(draft, limits, part), key=lambda it: -it.appeal):
        if len(found) >= _ENOUGH and run.appeal <= found[_ENOUGH - 1][0]:
            break
        block = movable(draft.tree, run.statements, responses)
        appeal = run.appeal - _cost(draft, block) if block else 0
        if block and appeal > 0 and any(jobs_of(draft, block)):
            insort(found, (appeal, block), key=lambda it: -it[0])
    return [block for _, block in found[:_ENOUGH]]


def _runs(draft: Draft, limits: Thresholds, part: str) -> Iterator[_Run]:
    sizes, body = draft.tree.get(Sizes), draft.function.body
    inner = (block for it in draft.tree.get(Variables).own for block in blocks_of(it))
    for block in (body[1:] if is_filler(body[0]) else body, *inner):
        if not block or is_written_elif(draft, block[0]) or not draft.has_own_lines(block):
            continue
        for start in range(len(block)):
            for statements, size in _growing(sizes, block[start : start + _MAX_STATEMENTS], limits):
                rest = sizes.without(statements, size)
                relief = _relief(sizes.whole, rest, limits) * _helps(sizes.whole, rest, part)
                if (appeal := relief - _raggedness(draft, statements)) > 0:
                    yield _Run(statements, appeal)


def _helps(whole: Size, rest: Size, part: str) -> bool:
    if part == "depth":
        return rest.crowding < whole.crowding
    return part != "variables" or rest.variables < whole.variables


def _relief(whole: Size, rest: Size, limits: Thresholds) -> float:
    """The fall in the penalty, and the way made towards its next fall. Both count less and less."""
    fall = whole.penalty(limits) - rest.penalty(limits)
    paths = (whole.paths - rest.paths) / limits.complexity * (whole.paths > limits.complexity)
    lines = (whole.lines - rest.lines) / limits.function_lines
    way = paths + lines * (whole.lines > limits.function_lines)
    way += (rest.crowding < whole.crowding and whole.penalty(limits, "depth") > 0) / 5
    return math.sqrt(max(0.0, fall / 4 + way)) - _COSTS["call"]


def _growing(
    sizes: Sizes, block: list[ast.stmt], limits: Thresholds
) -> Iterator[tuple[list[ast.stmt], Size]]:
    for end in range(1, len(block) + 1):
        size = sizes.of(block[:end])
        if size.penalty(limits) or size.lines > _MAX_SHARE * sizes.whole.lines:
            return
        if size.lines + size.paths >= _MIN_SIZE:
            yield block[:end], size


def _raggedness(draft: Draft, run: list[ast.stmt]) -> float:
    """How far a run is from being one of its author's own paragraphs."""
    block = draft.tree.block(run[0])
    after = next(draft.tree.following(run[-1]), None)
    cuts = [it for it in (run[0], after) if isinstance(it, ast.stmt) and it is not block[0]]
    rough = sum(not draft.starts_paragraph(it) for it in cuts)
    if len(run) == len(block) and block is not draft.function.body:
        return _COSTS["whole body"]
    headings = sum(top_of(draft.source, it) < it.lineno for it in run[1:])
    paragraphs = sum(draft.starts_paragraph(it) for it in run[1:])
    return (
        _COSTS["cut within a paragraph"] * rough
        + _COSTS["further heading"] * headings
        + _COSTS["further paragraph"] * paragraphs
    )


def _cost(draft: Draft, block: Block) -> float:
    """What its call and signature cost a reader."""
    tree, own = draft.tree, draft.tree.get(Variables).own
    inputs = {*block.inputs} - {"self", "cls"}
    imports = [it for it in own if isinstance(it, ast.Import | ast.ImportFrom)]
    imported = {name for it in imports for name in own[it].sets}
    defined = {it.name for it in own if isinstance(it, FUNCTIONS)}
    if len(inputs) > MAX_INPUTS or len(block.outputs) > MAX_OUTPUTS:
        return math.inf
    if imported & {*inputs, *block.outputs} or _holds_idle_work(draft, block):
        return math.inf
    counts = {
        "input": len(inputs),
        "input past the third": max(0, len(inputs) - 3),
        "second output": len(block.outputs) > 1,
        "third output": len(block.outputs) > 2,
        "input that comes back": len(inputs & {*block.outputs}),
        "input made just before": len(inputs & _set_just_for(draft, block)),
        "output set in passing": sum(not is_central(tree, block.run, it) for it in block.outputs),
        "function passed in": len(inputs & defined),
        "result to test": block.ending == "test",
        "yield": yields(tree, block.run),
    }
    return sum(_COSTS[name] * count for name, count in counts.items())


def _set_just_for(draft: Draft, block: Block) -> set[str]:
    """The names that the statement before it sets, and that nothing after it needs."""
    variables, siblings = draft.tree.get(Variables), draft.tree.block(block.run[0])
    before = siblings[: siblings.index(block.run[0])][-1:]
    names = {name for it in before for name in variables.within[it].writes}
    return names - variables.live[block.run[-1]].after


def _holds_idle_work(draft: Draft, block: Block) -> bool:
    """Whether it sets a result that it makes no use of, and that belongs to the code after it."""
    edges = [block.run[0], *block.run[-1:] * (len(block.outputs) > 1)]
    return any(_is_idle(draft, block.run, it) for it in edges if not blocks_of(it))


def _is_idle(draft: Draft, run: list[ast.stmt], statement: ast.stmt) -> bool:
    within = draft.tree.get(Variables).within
    others = (within[it] for it in run if it is not statement)
    used = within[statement].reads.union(*(it.reads | it.writes for it in others))
    return bool(within[statement].writes) and not within[statement].writes & used
