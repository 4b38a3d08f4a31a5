"""Random programs do the same after every refactoring that can be made, not just the best."""

import os
from collections import Counter

import pytest

from burnish.quality.refactoring.blocks import movable
from burnish.quality.refactoring.catalogue import IN_PLACE
from burnish.quality.refactoring.conditions import is_written_elif
from burnish.quality.refactoring.draft import Draft, spliced
from burnish.quality.refactoring.extraction import Extraction
from burnish.quality.refactoring.home import home_for
from burnish.quality.refactoring.variables import Variables, blocks_of
from burnish.quality.syntax.parsing import parse_module
from burnish.quality.syntax.source import Source
from tests.refactoring.programs import Writer, observed

PROGRAMS = int(os.environ.get("PROGRAMS", 60))
RUNS = 12


def changes(text):
    module = parse_module(Source(text))
    function = next(it.node for it in module.functions if it.node.name == "main")
    draft = Draft.of(module.source, function, 60)
    for kind, (_, transform) in IN_PLACE.items():
        # The others trust `!=`, which holds here, or change the order of a key and its value.
        splices = (it for it in transform(draft) if it.safe or kind == "guard")
        yield from ((kind, [splice]) for splice in splices)
    inner = (block for it in draft.tree.get(Variables).own for block in blocks_of(it))
    for block in filter(draft.has_own_lines, (draft.function.body, *inner)):
        runs = (block[a:b] for a in range(len(block)) for b in range(a + 1, len(block) + 1))
        for run in () if is_written_elif(draft, block[0]) else runs:
            found = movable(draft.tree, run, frozenset())
            if found and (home := home_for(module, function, draft, found)):
                yield found.ending, Extraction(draft, found, home, "_part").splices()


@pytest.mark.slow
def test_every_refactoring_keeps_behaviour_and_comments():
    counts = Counter()
    for seed in range(PROGRAMS):
        writer = Writer(seed)
        text = writer.program()
        try:
            code = compile(text, "before", "exec")
        except SyntaxError:
            continue
        expected = [observed(code, writer.call, run) for run in range(RUNS)]
        for kind, splices in changes(text):
            counts[kind] += 1
            after = "\n".join(spliced(text.split("\n"), splices))
            story = f"seed {seed}, {kind}\n{text}\n{after}"
            assert after.count("#") == text.count("#"), story
            code = compile(after, story, "exec")
            assert [observed(code, writer.call, run) for run in range(RUNS)] == expected, story
    print(dict(counts))
    assert counts.keys() == {*IN_PLACE, "call", "return", "test"}
