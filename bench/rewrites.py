"""The share of a model's rewrites that pass the check, on findings that no rule can fix.

    python -m bench.rewrites FOLDER... --model NAME [--findings 20] [--seed 0] [--show]

The findings are drawn at random. Each is asked about as the editor does, and no file is changed.
"""

import argparse
import difflib
import random
import re
import statistics
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from bench.refactoring import scored_files
from burnish.quality.edits.proposal import Rejection
from burnish.quality.edits.rewrites import best_rewrite, check_rewrite
from burnish.quality.edits.sources import checked_edits
from burnish.quality.rewrites.request import REWRITES_ASKED, requests_for
from burnish_server.inference.engine import Engine
from burnish_server.inference.tuning import tuned, with_overrides
from burnish_server.models.choice import resolve_served
from burnish_server.service.status import StatusBoard
from burnish_server.suggest.rewrites import rewrites


def unfixed(folders, seed):
    """As (subject, requests)."""
    found = [(make, it) for report, make in scored_files(folders) for it in report.findings]
    random.Random(seed).shuffle(found)
    for make, finding in found:
        subject = make()
        requests = requests_for(subject.module, finding)
        if requests and not any(checked_edits(subject, finding)):
            yield subject, requests


def improved(engine, subject, requests):
    results = []
    for request in requests:
        texts = rewrites(engine, request.prompt, request.code, request.lines, REWRITES_ASKED)
        results += [check_rewrite(subject, request, text) for text in texts]
        if best_rewrite(results):
            break
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", required=True)
    parser.add_argument("--findings", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each rewrite that is offered")
    parser.add_argument("--threads", type=int, default=1)
    asked = parser.parse_args()

    def tune(model):
        return with_overrides(tuned(model), threads=asked.threads, budget=None)

    outcomes, offered, seconds = Counter(), 0, []
    with Engine(resolve_served(asked.model, StatusBoard()).gguf, tune) as engine:
        for subject, requests in islice(unfixed(asked.folders, asked.seed), asked.findings):
            started = time.perf_counter()
            results = improved(engine, subject, requests)
            seconds.append(time.perf_counter() - started)
            reasons = (it.reason if isinstance(it, Rejection) else "passes" for it in results)
            outcomes.update(re.sub(r"`.*|(?<=adds) .*", "...", reason) for reason in reasons)
            finding, best = requests[0].finding, best_rewrite(results)
            offered += bool(best)
            print(f"{subject.context.path}:{finding.line}", finding.rule, "offered" * bool(best))
            if best and asked.show:
                texts = (it.text.splitlines() for it in (subject, best.after))
                print(*islice(difflib.unified_diff(*texts, n=1, lineterm=""), 2, None), sep="\n")
    print(f"{outcomes['passes']} of {outcomes.total()} rewrites pass: {dict(outcomes)}")
    print(f"One is offered for {offered} of {len(seconds)} findings", end=", ")
    print(f"in a median {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    main()
