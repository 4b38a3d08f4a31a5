"""The blocks worth extracting: those that lower the penalty most and read as one step."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass

from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.blocks import Block, found_in, is_central, movable
from burnish.quality.refactoring.conditions import is_written_elif
from burnish.quality.refactoring.draft import Draft, top_of
from burnish.quality.refactoring.sizes import Size, Sizes
from burnish.quality.refactoring.variables import Names, Variables, blocks_of
from burnish.quality.semantic.tree import FUNCTIONS, is_filler

MAX_INPUTS = 5
MAX_OUTPUTS = 3
_MIN_SIZE = 8
_MAX_SHARE = 0.8
_MAX_STATEMENTS = 25
_ENOUGH = 6
_COST_OF_A_CALL = 0.2


@dataclass(frozen=True)
class _Run:
    statements: list[ast.stmt]
    appeal: float


def best_blocks(draft: Draft, limits: Thresholds, part: str, responses: Names) -> list[Block]:
    """Best first. A block that is itself over a limit, or has a long signature, is left out."""
    if draft.tree.get(Variables).reads_its_frame:
        return []
    found: list[tuple[float, Block]] = []
    for run in sorted(_runs(draft, limits, part), key=lambda it: -it.appeal):
        if len(found) >= _ENOUGH and run.appeal <= sorted(found, key=_by_appeal)[_ENOUGH - 1][0]:
            break
        block = movable(draft.tree, run.statements, responses)
        if block and (appeal := run.appeal - _cost(draft, block)) > 0:
            found.append((appeal, block))
    return [block for _, block in sorted(found, key=_by_appeal)]


def _by_appeal(it: tuple[float, Block]) -> float:
    return -it[0]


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
    way += 0.2 * (rest.crowding < whole.crowding and whole.penalty(limits, "depth") > 0)
    return math.sqrt(max(0.0, fall / 4 + way)) - _COST_OF_A_CALL


def _growing(
    sizes: Sizes, block: list[ast.stmt], limits: Thresholds
) -> Iterator[tuple[list[ast.stmt], Size]]:
    for end in range(1, len(block) + 1):
        size = sizes.of(block[:end])
        if size.penalty(limits) or size.lines > _MAX_SHARE * sizes.whole.lines:
            return
        if size.lines + size.paths >= _MIN_SIZE:
            yield block[:end], size


def _starts_paragraph(draft: Draft, statement: ast.stmt) -> bool:
    above = draft.source.lines[statement.lineno - 2]
    return not above.strip() or top_of(draft.source, statement) < statement.lineno


def _raggedness(draft: Draft, run: list[ast.stmt]) -> float:
    """How far a run is from being one of its author's own paragraphs."""
    block = draft.tree.block(run[0])
    after = next(draft.tree.following(run[-1]), None)
    cuts = [it for it in (run[0], after) if isinstance(it, ast.stmt) and it is not block[0]]
    rough = sum(not _starts_paragraph(draft, it) for it in cuts)
    if len(run) == len(block) and block is not draft.function.body:
        return 0.0
    headings = sum(top_of(draft.source, it) < it.lineno for it in run[1:])
    paragraphs = sum(_starts_paragraph(draft, it) for it in run[1:])
    return 0.2 * rough + 0.12 * headings + 0.06 * paragraphs


def _cost(draft: Draft, block: Block) -> float:
    """What its call and signature cost a reader."""
    tree, own = draft.tree, draft.tree.get(Variables).own
    inputs = {*block.inputs} - {"self", "cls"}
    imports = [it for it in own if isinstance(it, ast.Import | ast.ImportFrom)]
    imported = {name for it in imports for name in own[it].sets}
    defined = {it.name for it in own if isinstance(it, FUNCTIONS)}
    passed_through = len(inputs & {*block.outputs})
    if len(inputs) > MAX_INPUTS or len(block.outputs) > MAX_OUTPUTS:
        return math.inf
    if imported & {*inputs, *block.outputs} or _holds_idle_work(draft, block):
        return math.inf
    return (
        0.04 * len(inputs)
        + 0.12 * max(0, len(inputs) - 3)
        + (0.0, 0.0, 0.2, 0.5)[len(block.outputs)]
        + 0.1 * passed_through
        + 0.1 * len(inputs & _set_just_for(draft, block))
        + 0.15 * sum(not is_central(tree, block.run, name) for name in block.outputs)
        + 0.3 * len(inputs & defined)
        + 0.2 * (block.ending == "test")
        + 0.1 * bool(found_in(tree, block.run, ast.Yield, ast.YieldFrom))
    )


def _set_just_for(draft: Draft, block: Block) -> set[str]:
    """The names that the statement before it sets, and that nothing after it needs."""
    variables, siblings = draft.tree.get(Variables), draft.tree.block(block.run[0])
    before = siblings[: siblings.index(block.run[0])][-1:]
    names = {name for it in before for name in variables.within[it].writes}
    return names - variables.live[block.run[-1]].after


def _holds_idle_work(draft: Draft, block: Block) -> bool:
    """Whether it sets a result that it makes no use of, and that belongs to the code after it."""
    within = draft.tree.get(Variables).within
    reads = {name for it in block.run for name in within[it].reads}
    for statement in block.run:
        names = within[statement].writes
        others = {name for it in block.run if it is not statement for name in within[it].writes}
        is_edge = statement is block.run[0] or statement is block.run[-1]
        if is_edge and not blocks_of(statement) and names and not names & (reads | others):
            return statement is block.run[0] or len(block.outputs) > 1
    return False
