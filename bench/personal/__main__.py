"""Make feedback with a simulated typist, and judge adapters on files that it never typed.

CORPUS is an installed package, `habits` or `weak`. HOME is a scratch home folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.models import model_named
from bench.personal import projects
from bench.personal.collect import collect
from bench.personal.corpus import package
from bench.personal.figures import Showing, compare, table
from bench.personal.judge import FLOOR, Judge, candidate_named, first_stretches
from bench.personal.shuffle import shuffled
from burnish.errors import BurnishError
from burnish.feedback.exchange import to_line
from burnish.feedback.store import FeedbackStore
from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.registry.model_choice import choose_model, current_model
from burnish.system.home import home_folder
from burnish_server.inference.engine import Engine
from burnish_server.inference.tuning import untuned, with_overrides
from tests.serving import BURNISH


def corpus_named(name):
    return projects.project(name) if name in projects.NAMES else package(name)


def run_collect(options):
    corpus = corpus_named(options.corpus)
    choose_model(options.model)
    os.environ["BURNISH_MODEL"] = options.model
    os.environ["BURNISH_CONTEXT"] = str(options.context)
    os.environ["BURNISH_THREADS"] = str(options.threads)
    totals = collect(corpus, options.records)
    print(f"{totals.records} records of {totals.files} files: {totals.outcomes}")


def run_judge(options):
    if options.places < 1 or not FLOOR <= options.threshold <= 1:
        raise BurnishError(f"--places must be 1 or more, and --threshold from {FLOOR} to 1.")
    corpus = corpus_named(options.corpus)
    stretches = first_stretches(corpus, options.places)
    if not stretches:
        raise BurnishError(f"{options.corpus} has too few files to hold any out.")
    comparisons = [compare(stretches, *pair) for pair in pairs(judged(corpus, stretches, options))]
    size = {
        "places": sum(len(stretch.pauses) for stretch in stretches),
        "stretches": len(stretches),
        "files": len({stretch.name for stretch in stretches}),
    }
    if options.json:
        print(json.dumps(size | {"comparisons": comparisons}, indent=2))
    else:
        heading = ", ".join(f"{count} {name}" for name, count in size.items())
        print(heading, *map(table, comparisons), sep="\n\n")


def judged(corpus, stretches, options):
    """Each candidate at the common threshold, and then at its own if it has another."""
    candidates, model = list(map(candidate_named, options.candidates)), model_named(options.model)
    cache = options.cache or home_folder("judged")
    cache.mkdir(parents=True, exist_ok=True)

    def tune(native):
        return with_overrides(untuned(native), threads=options.threads, budget=options.context)

    with tempfile.TemporaryDirectory() as root, Engine(model.gguf, tune) as engine:
        corpus.write(Path(root), held_out=True)
        judge = Judge(engine, model, corpus, Path(root), cache)
        for candidate in candidates:
            steps = judge.steps(candidate, stretches)
            thresholds = dict.fromkeys(
                [options.threshold, candidate.threshold or options.threshold]
            )
            yield [Showing(candidate.name, threshold, steps) for threshold in thresholds]


def pairs(showings):
    """All against the first candidate, and each own threshold against the common one."""
    first, *others = showings
    if not others:
        yield first[0], first[-1]
    for both in others:
        yield from ((first[0], showing) for showing in both)
        if len(both) == 2:
            yield both


def run_shuffle(options):
    with FeedbackStore() as store:
        records = list(store.records(unseen=False))
    model = current_model()
    os.environ["BURNISH_HOME"] = str(options.new_home.resolve())
    with FeedbackStore() as store:
        if not records or store.totals().records:
            raise BurnishError("HOME must have records, and NEW_HOME must have none.")
    choose_model(model)
    lines = "\n".join(map(to_line, shuffled(records)))
    subprocess.run([*BURNISH, "feedback", "import", "-"], input=lines, text=True, check=True)


def parser():
    main = argparse.ArgumentParser(prog="python -m bench.personal", description=__doc__)
    commands = main.add_subparsers(required=True)
    serving = argparse.ArgumentParser(add_help=False)
    serving.add_argument("corpus")
    serving.add_argument("home", type=Path)
    serving.add_argument("--model", default="smollm2-135m")
    serving.add_argument("--context", type=int, default=256, help="tokens in a prompt")
    serving.add_argument("--threads", type=int, default=1)

    collecting = commands.add_parser("collect", parents=[serving], help="type, or go on typing")
    collecting.add_argument("--records", type=int, default=1200)
    collecting.set_defaults(run=run_collect)

    judging = commands.add_parser("judge", parents=[serving], help="compare with the first named")
    judging.add_argument("candidates", nargs="+", metavar="base|ADAPTER_ID|FOLDER")
    judging.add_argument("--places", type=int, default=1000)
    judging.add_argument("--threshold", type=float, default=DEFAULT_CONFIDENCE)
    judging.add_argument("--cache", type=Path, help="default: HOME/judged")
    judging.add_argument("--json", action="store_true")
    judging.set_defaults(run=run_judge)

    shuffling = commands.add_parser("shuffle", help="copy the records, with verdicts permuted")
    shuffling.add_argument("home", type=Path)
    shuffling.add_argument("new_home", type=Path)
    shuffling.set_defaults(run=run_shuffle)
    return main


if __name__ == "__main__":
    arguments = parser().parse_args()
    os.environ["BURNISH_HOME"] = str(arguments.home.resolve())
    try:
        arguments.run(arguments)
    except BurnishError as error:
        print(f"bench.personal: {error}", file=sys.stderr)
        sys.exit(2)
