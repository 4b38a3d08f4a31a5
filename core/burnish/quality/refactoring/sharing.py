"""One function in place of each copy of a repeated block."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from burnish.quality.refactoring.blocks import Block, movable
from burnish.quality.refactoring.catalogue import Refactoring, Target
from burnish.quality.refactoring.choosing import MAX_INPUTS, MAX_OUTPUTS
from burnish.quality.refactoring.conditions import is_written_elif
from burnish.quality.refactoring.copies import Copy, likeness
from burnish.quality.refactoring.draft import spliced
from burnish.quality.refactoring.extraction import Extraction
from burnish.quality.refactoring.home import Home, home_for, responses_of
from burnish.quality.refactoring.naming import free_name, names_for
from burnish.quality.refactoring.parameters import generalised
from burnish.quality.refactoring.repeats import groups_near
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import is_filler

_MAX_HOLES = 3
_MAX_TRIED = 40
_MAX_OFFERED = 3


def shared_functions(target: Target, line: int) -> Iterator[Refactoring]:
    """For the block that is repeated from a line on, the largest first."""
    groups = sorted(groups_near(target, line), key=lambda copies: -len(copies[0].nodes))
    found = (_shared(target, copies) for copies in groups[:_MAX_TRIED])
    return islice(filter(None, found), _MAX_OFFERED)


def _block(target: Target, copy: Copy) -> Block | None:
    draft, first = copy.draft, copy.run[0]
    if (
        is_written_elif(draft, first)
        or is_filler(first)
        or draft.tree.get(Variables).reads_its_frame
    ):
        return None
    if not draft.has_own_lines(draft.tree.block(first)):
        return None
    return movable(draft.tree, copy.run, responses_of(target.module))


def _shared(target: Target, copies: list[Copy]) -> Refactoring | None:
    own = copies[0]
    if (block := _block(target, own)) is None or len(block.outputs) > MAX_OUTPUTS:
        return None
    calls, holes = [(own, block)], set[int]()
    for other in copies[1:]:
        is_apart = all({*other.lines}.isdisjoint(it.lines) for it, _ in calls)
        if is_apart and (found := _counterpart(target, own, block, other)):
            more = _distinct([*(it for it, _ in calls), other], holes | found[1])
            inputs = {*block.inputs} - {"self", "cls"}
            if len(more) <= min(_MAX_HOLES, MAX_INPUTS - len(inputs)):
                calls, holes = [*calls, (other, found[0])], holes | found[1]
    home = _home(target, calls) if len(calls) > 1 else None
    return _written(target, calls, holes, home) if home else None


def _counterpart(
    target: Target, own: Copy, block: Block, other: Copy
) -> tuple[Block, set[int]] | None:
    """The other's block with its variables in the order of this one's, and where they differ."""
    alike, found = likeness(own, other), _block(target, other)
    if alike is None or found is None or found.ending != block.ending:
        return None
    inputs, outputs = (
        tuple(alike.names.get(name, "") for name in it) for it in (block.inputs, block.outputs)
    )
    if ({*inputs}, {*outputs}) != ({*found.inputs}, {*found.outputs}):
        return None
    if any(alike.names.get(it, it) != it for it in ("self", "cls")) or ("self" in inputs) != (
        "self" in block.inputs
    ):
        return None
    return replace(found, inputs=inputs, outputs=outputs), alike.holes


def _distinct(copies: list[Copy], holes: set[int]) -> dict[tuple[str, ...], list[int]]:
    """The holes, by what each copy has in them."""
    found: dict[tuple[str, ...], list[int]] = {}
    nodes = [(it.draft, it.nodes) for it in copies]
    for at in sorted(holes):
        texts = (draft.text(it) for draft, own in nodes if isinstance(it := own[at], ast.expr))
        found.setdefault(tuple(texts), []).append(at)
    return found


def _home(target: Target, calls: list[tuple[Copy, Block]]) -> Home | None:
    """One from which each copy's other names mean what they did."""
    for as_method in (True, False):
        found = [
            home_for(target.module, it.function, it.draft, block, as_method=as_method)
            for it, block in calls
        ]
        homes = [it for it in found if it]
        if len(homes) == len(calls) and len({(it.scope, it.receiver) for it in homes}) == 1:
            first = min(homes, key=lambda it: it.line)
            needs_receiver = not {"self", "cls"}.isdisjoint(calls[0][1].inputs)
            if first.receiver or not needs_receiver:
                return replace(first, leaves_class=True)
    return None


def _written(
    target: Target, calls: list[tuple[Copy, Block]], holes: set[int], home: Home
) -> Refactoring | None:
    (own, block), source = calls[0], target.module.source
    if (name := free_name(source.text, names_for(own.draft, block, is_shared=True))) is None:
        return None
    arguments = _distinct([it for it, _ in calls], holes)
    general = generalised(own, block, list(arguments.values()))
    splices = [Extraction(*general, home, name).definition()]
    for number, (copy, its) in enumerate(calls):
        inputs = (*its.inputs, *(texts[number] for texts in arguments))
        splices.append(Extraction(copy.draft, replace(its, inputs=inputs), home, name).call())
    title = f"extract `{name}` in place of {len(calls)} copies"
    return Refactoring("share", target.fix(title, spliced(source.lines, splices)), name)
