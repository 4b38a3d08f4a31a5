"""Random programs do the same after every refactoring that can be made, not just the best."""

import os
import re
from collections import Counter
from contextlib import suppress

import pytest

from burnish.quality.fixes.applying import apply_edits
from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.blocks import movable
from burnish.quality.refactoring.catalogue import IN_PLACE, Target
from burnish.quality.refactoring.conditions import is_written_elif
from burnish.quality.refactoring.draft import Draft, spliced
from burnish.quality.refactoring.extraction import Extraction
from burnish.quality.refactoring.home import home_for
from burnish.quality.refactoring.sharing import shared_functions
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


def shares(text):
    """In a file that has `main` a second time, with other variables and constants."""
    module = parse_module(Source(text))
    function = next(it.node for it in module.functions if it.node.name == "twin")
    target = Target(module, function, Thresholds(), 60)
    for line in range(function.lineno + 1, function.end_lineno, 9):
        yield from (apply_edits(text, it.fix.edits) for it in shared_functions(target, line))


def with_twin(text):
    head = re.search(r"(?m)^(?:[ \t]*@\w+\n)?.*def main", text)
    copy = text[head.start() :].replace("main", "twin").replace("return 4", "return 5")
    swapped = re.sub(r"\b[ab]\b", lambda it: "ba"["ab".index(it[0])], copy)
    return text + "\n" + swapped.replace("f(8)", "f(7)").replace(" = 0", " = 1", 1)


def programs(count):
    for seed in range(count):
        writer = Writer(seed)
        text = writer.program()
        with suppress(SyntaxError):
            compile(text, "before", "exec")
            yield writer, text


def behaviour(text, *calls):
    code = compile(text, text, "exec")
    return [observed(code, call, run) for call in calls for run in range(RUNS)]


@pytest.mark.slow
def test_every_refactoring_keeps_behaviour_and_comments():
    counts = Counter()
    for writer, text in programs(PROGRAMS):
        expected = behaviour(text, writer.call)
        for kind, splices in changes(text):
            counts[kind] += 1
            after = "\n".join(spliced(text.split("\n"), splices))
            assert after.count("#") == text.count("#"), f"{text}\n{after}"
            assert behaviour(after, writer.call) == expected, f"{text}\n{after}"
    print(dict(counts))
    assert counts.keys() == {*IN_PLACE, "call", "return", "test"}


@pytest.mark.slow
def test_a_shared_function_does_what_each_copy_did():
    count = 0
    for writer, single in programs(PROGRAMS // 4):
        if "outer" not in writer.call:
            text, calls = with_twin(single), (writer.call, writer.call.replace("main", "twin"))
            expected = behaviour(text, *calls)
            for after in set(shares(text)):
                count += 1
                assert behaviour(after, *calls) == expected, f"{text}\n{after}"
    print(count)
    assert count > 5
