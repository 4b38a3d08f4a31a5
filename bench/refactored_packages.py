"""Whether real packages pass their own tests after far more refactoring than anyone would want.

    python -m bench.refactored_packages FOLDER=PYTEST_ARGUMENTS... [--python PYTHON]

It runs their code, so name only trusted ones. Each is copied first. The limits are set so low that
most functions are refactored, by every kind, safe or not, and with no check.
"""

import shutil
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

from bench.fixes import compare_all, outcomes
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.model.naming import is_test_file
from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.catalogue import IN_PLACE, Target, refactorings_for
from burnish.quality.refactoring.draft import Draft, Splice, spliced
from burnish.quality.refactoring.sharing import shared_functions
from burnish.quality.syntax.parsing import parse_module, parses
from burnish.quality.syntax.source import Source

LIMITS = Thresholds(complexity=5, nesting=2, function_lines=14)
ROUNDS = 2


def in_place_everywhere(text, kinds):
    """One step of each kind in each function that is in no other, whatever it does to the score."""
    module = parse_module(Source(text))
    lines, nodes = module.source.lines, [it.node for it in module.functions]
    for node in reversed(nodes):
        if any(it.lineno < node.lineno <= it.end_lineno for it in nodes):
            continue
        draft = old = Draft.of(module.source, node, 88)
        for kind, (_, transform) in IN_PLACE.items():
            if splice := next(transform(draft), None):
                kinds[kind] += 1
                draft = draft.after(splice)
        lines = spliced(lines, [Splice(old.first, old.last, draft.lines)])
    return "\n".join(lines)


def refactored(text, kinds):
    """Each function in turn, but not the new ones."""
    module = parse_module(Source(text))
    for name in [it.name for it in module.functions]:
        for _ in range(ROUNDS):
            function = next(it.node for it in module.functions if it.name == name)
            target = Target(module, function, LIMITS, 88)
            is_long = function.end_lineno - function.lineno > 5
            found = chain(refactorings_for(target), shared_functions(target, function.lineno + 1))
            if not (is_long and (best := next(found, None))):
                break
            kinds[best.kind] += 1
            text = apply_edits(text, best.fix.edits)
            module = parse_module(Source(text))
    return text


def compare(given, python):
    """Prints one line, and gives whether all is as before."""
    name, _, arguments = given.partition("=")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(name, Path(scratch, Path(name).name), symlinks=True))
        before, kinds = outcomes(python, copy, arguments), Counter()
        for file in sorted(copy.rglob("*.py")):
            is_test = is_test_file(file.relative_to(copy).as_posix())
            if not is_test and parses(text := file.read_text("utf-8")):
                file.write_text(refactored(in_place_everywhere(text, kinds), kinds), "utf-8")
        lost = sorted(before - outcomes(python, copy, arguments))
    print(f"{copy.name}: {kinds.total()} refactorings {dict(kinds)}, {len(before)} tests", end=", ")
    print(f"{len(lost)} CHANGED: {lost[:9]}" if lost else "all the same after", flush=True)
    return bool(before) and not lost


if __name__ == "__main__":
    compare_all(compare, __doc__)
