"""How far refactorings raise the worst functions of real applications, and how soon they come.

    python -m bench.refactoring FOLDER... [--count 20] [--fixes] [--pairs FILE --key FILE]

The best checked refactoring of each function is applied until there is none. No file is changed.
`--pairs` gets each function before and after, in a random order that only `--key` tells.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

from burnish.index.project import IndexView
from burnish.project.edit_context import context_for
from burnish.project.live_index import LiveIndex
from burnish.project.references import References
from burnish.project.roots import Project
from burnish.project.scoring import score_paths
from burnish.quality.edits.refactorings import checked_refactorings
from burnish.quality.edits.sources import checked_edits
from burnish.quality.edits.subject import Subject
from burnish.quality.model.figures import combined_score, penalty
from burnish.quality.model.finding import worst_first
from burnish.quality.model.naming import is_test_file
from burnish.quality.refactoring.sizes import SIZE_RULES


def scored_files(folders):
    """Each report, with a function that makes its file the subject of edits. Tests are left out."""
    for folder in map(Path.resolve, folders):
        index = LiveIndex(Project(folder)).update({}, 0)
        for scored in sorted(score_paths([folder]), key=lambda it: str(it.path)):
            file = Path(scored.path).resolve()
            name = file.relative_to(folder).as_posix()
            if file.suffix == ".py" and not is_test_file(name) and not scored.report.error:
                yield scored.report, partial(subject_of, file, folder, IndexView(index, name))


def subject_of(file, folder, view):
    return Subject(file.read_text(), context_for(file, folder, References(folder), {}), view)


def worst_functions(folders):
    """As (subject, function), the worst first."""
    found = [(it, make) for report, make in scored_files(folders) for it in report.functions]
    for function, make in sorted(found, key=lambda it: it[0].score):
        yield make(), function


def first_fix(subject, function):
    """For the worst of its other findings that has an edit, safe or not."""
    inside = (
        it for it in subject.report.findings if function.first_line <= it.line <= function.end_line
    )
    others = (it for it in worst_first(inside) if it.rule not in SIZE_RULES)
    return list(islice((edit for it in others for edit in checked_edits(subject, it)), 1))


def refactored(subject, function, kinds, seconds, *, fixes):
    rank = [it for it in subject.report.functions if it.name == function.name].index(function)
    while True:
        started, used = time.perf_counter(), time.process_time()
        edits = (fixes and first_fix(subject, function)) or checked_refactorings(
            subject, function.line
        )
        if not edits:
            return subject, function
        spent = (time.perf_counter() - started, time.process_time() - used)
        seconds.append((*spent, subject.text.count("\n")))
        best = min(edits, key=lambda it: it.after.report.penalty)
        kinds[best.proposal.kind] += 1
        subject = best.after
        function = [it for it in subject.report.functions if it.name == function.name][rank]


def text_of(subject, functions):
    lines = subject.text.split("\n")
    parts = ("\n".join(lines[it.first_line - 1 : it.end_line]) for it in functions)
    return "\n\n".join(parts)


def score_together(subject, functions):
    """As if they were still one function: moving a finding to a helper gains nothing here."""
    findings = subject.report.findings
    return combined_score(
        [penalty(f for it in functions for f in findings if it.first_line <= f.line <= it.end_line)]
    )


def write_pairs(pairs, asked):
    chance, texts, key = random.Random(asked.seed), [], []
    chance.shuffle(pairs)
    for number, (old, new) in enumerate(pairs, 1):
        first, second = (old, new) if (new_is_b := chance.random() < 0.5) else (new, old)
        texts.append(f"# Pair {number}\n\n## A\n\n````python\n{first}\n````\n")
        texts.append(f"## B\n\n````python\n{second}\n````\n")
        key.append(f"{number} {'same' if old == new else 'B' if new_is_b else 'A'}\n")
    asked.pairs.write_text("\n".join(texts))
    asked.key.write_text("The new version of each pair:\n" + "".join(key))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--fixes", action="store_true", help="first fix its other findings")
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--key", type=Path, default=Path("key.txt"))
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    rows, pairs, kinds, seconds = [], [], Counter(), []
    for _, (before, old) in zip(range(asked.count), worst_functions(asked.folders), strict=False):
        after, new = refactored(before, old, kinds, seconds, fixes=asked.fixes)
        known = {it.name for it in before.report.functions}
        parts = [it for it in after.report.functions if it == new or it.name not in known]
        whole = score_together(after, parts) - score_together(before, [old]) + old.score
        rows.append((old.score, new.score, min(it.score for it in parts), whole))
        pairs.append((text_of(before, [old]), text_of(after, parts)))
        print(
            *rows[-1], f"{len(parts) - 1} new", before.context.path, old.name, sep="\t", flush=True
        )
    labels = ("before", "after", "the worst of it and its new functions", "all of them as one")
    for label, column in zip(labels, zip(*rows, strict=True), strict=True):
        print(f"Mean score, {label}: {statistics.mean(column):.1f}")
    print("Applied:", dict(kinds))
    if seconds:
        times, own, sizes = (statistics.median(it) for it in zip(*seconds, strict=True))
        print(f"Time to offer: median {times * 1000:.0f} ms", end=", ")
        print(f"{own * 1000:.0f} ms of this process's CPU, in files of a median {sizes:.0f} lines")
    if asked.pairs:
        write_pairs(pairs, asked)


if __name__ == "__main__":
    main()
