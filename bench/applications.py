"""Samples the findings of medium or worse in real applications, to be labelled.

    python -m bench.applications FOLDER... [--sample 100] [--seed 0]

Size and complexity are left out. Each is printed with its place, its message and its flow, and
without its rule, so that whoever labels it judges the code.
"""

import argparse
import random
from pathlib import Path

from burnish.project.scoring import score_paths
from burnish.quality.model.finding import WEIGHTS

SIZE_AND_COMPLEXITY = {"complex-function", "deep-nesting"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    found = []
    for folder in asked.folders:
        results = score_paths([folder])
        grave = [
            (scored, it)
            for scored in results
            for it in scored.report.findings
            if WEIGHTS[it.severity] >= WEIGHTS["medium"] and it.rule not in SIZE_AND_COMPLEXITY
        ]
        lines, unjudged = (
            sum(it.lines for it in results),
            sum(bool(it.report.error) for it in results),
        )
        print(f"{folder}: {lines:,} lines, {len(grave)} findings, {unjudged} files not judged")
        found += grave
    sample = random.Random(asked.seed).sample(found, min(asked.sample, len(found)))
    for number, (scored, it) in enumerate(sample, 1):
        print(f"{number}. {scored.path}:{it.line}: {it.message}")
        for step in it.flow[:-1]:
            print(f"      {scored.path_of(step)}:{step.line}: {step.message}")


if __name__ == "__main__":
    main()
