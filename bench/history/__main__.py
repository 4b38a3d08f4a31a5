"""Replay a repository's history with suggestions on. Set BURNISH_HOME to an empty folder.

python -m bench.history type REPOSITORY -o new.jsonl [--python OTHER_RELEASE/bin/python]
python -m bench.history serve REPOSITORY -o new.jsonl [--context TOKENS] [--without PART]
python -m bench.history compare old.jsonl new.jsonl
python -m bench.history names REPOSITORY new.jsonl
python -m bench.history record REPOSITORY -o steps.jsonl [--context TOKENS] [--adapter ID]
python -m bench.history sweep base.jsonl tuned.jsonl
python -m bench.history past REPOSITORY FOLDER
"""

import argparse
import json
import os
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

from bench.history.commits import Hunk, add_history_options, clone_before, hunks, scratch_clone
from bench.history.direct import PARTS, Questions, served
from bench.history.editor import Page, started
from bench.history.figures import HEADING, gain, gain_at_noise, row
from bench.history.names import unknown_names
from bench.history.sweep import THRESHOLDS, record, replayed
from bench.models import add_model_option, model_named
from burnish.errors import BurnishError
from burnish.project.live_index import LiveIndex
from burnish.project.roots import Project
from burnish_server.inference.engine import Engine
from burnish_server.inference.tuning import untuned, with_overrides
from burnish_trainer.evaluation.candidates import BASE, candidates_named
from burnish_trainer.evaluation.savings import NOISE


def run_type(options):
    os.environ["BURNISH_MODEL"] = options.model
    with scratch_clone(options.repository) as root, started(options.python, root, {}) as editor:
        found = hunks(root, options.cut, options.lines)
        write(options.output, (asdict(Page(editor, hunk).type_all()) for hunk in found))
    print(HEADING, row(options.repository.name, read(options.output)), sep="\n")


def run_compare(options):
    first, *others = runs = list(map(read, options.files))
    print(HEADING, *map(row, (file.stem for file in options.files), runs), sep="\n")
    for file, run in zip(options.files[1:], others, strict=True):
        print(f"{file.stem} saves {gain(first, run)} times as much as {options.files[0].stem}")


def run_names(options):
    with scratch_clone(options.repository) as root:
        found = hunks(root, options.cut, options.lines)
        for tally, hunk in zip(read(options.file), found, strict=False):
            for name, line in unknown_names(root, hunk, tally):
                print(f"{hunk.commit[:8]} {hunk.path.name}: {name} in {line!r}")


def run_serve(options):
    in_process(options, partial(served, observed=[]))


def run_record(options):
    in_process(options, record)


def in_process(options, replay):
    os.environ["BURNISH_MODEL"] = options.model
    model = model_named(options.model)

    def tune(loaded):
        return with_overrides(untuned(loaded), threads=None, budget=options.context)

    with (
        scratch_clone(options.repository) as root,
        candidates_named([options.adapter]) as candidates,
        Engine(model.gguf, tune) as engine,
    ):
        engine.use_adapter(candidates[-1].adapter)
        live, found = LiveIndex(Project(root)), hunks(root, options.cut, options.lines)
        write(
            options.output,
            (replay(engine, it, Questions(live, it, options.without)) for it in found),
        )


def run_sweep(options):
    first, *others = runs = [
        {
            hunk.commit: [replayed(hunk, steps, it, whole_lines=options.lines) for it in THRESHOLDS]
            for hunk, steps in recorded(file)
        }
        for file in options.files
    ]
    print(HEADING)
    for file, run in zip(options.files, runs, strict=True):
        for threshold, *tallies in zip(THRESHOLDS, *run.values(), strict=True):
            print(row(f"{file.stem} at {threshold}", tallies))
    for file, run in zip(options.files[1:], others, strict=True):
        print(f"{file.stem} saves {gain_at_noise(first, run, options.noise)}")


def run_past(options):
    clone_before(options.repository, options.cut, options.folder)


def recorded(file):
    return [(Hunk(it["commit"], file, "", it["added"], ""), it["steps"]) for it in read(file)]


def write(file, rows):
    """A line for each hunk as it ends, so that a run can be stopped at any time."""
    with file.open("w", buffering=1) as lines:
        lines.writelines(json.dumps(each) + "\n" for each in rows)


def read(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def parser():
    main = argparse.ArgumentParser(prog="python -m bench.history", description=__doc__)
    commands = main.add_subparsers(required=True)
    replaying = argparse.ArgumentParser(add_help=False)
    add_history_options(replaying)
    add_model_option(replaying)
    replaying.add_argument("--output", "-o", type=Path, required=True)

    typing = commands.add_parser("type", parents=[replaying], help="through the language server")
    typing.add_argument("--python", default=sys.executable, help="that of the release to run")
    typing.set_defaults(run=run_type)

    comparing = commands.add_parser("compare", help="runs, each against the first")
    comparing.add_argument("files", nargs="+", type=Path)
    comparing.set_defaults(run=run_compare)

    naming = commands.add_parser("names", help="that a run showed, and that may not exist")
    add_history_options(naming)
    naming.add_argument("file", type=Path)
    naming.set_defaults(run=run_names)

    direct = argparse.ArgumentParser(add_help=False, parents=[replaying])
    direct.add_argument("--context", type=int, default=1152, help="tokens in a prompt")
    direct.add_argument("--without", nargs="+", choices=PARTS, default=())
    direct.add_argument("--adapter", default=BASE, help="an id, or a checkpoint's folder")
    serving = commands.add_parser("serve", parents=[direct], help="in one process")
    serving.set_defaults(run=run_serve)
    recording = commands.add_parser("record", parents=[direct], help="for `sweep`")
    recording.set_defaults(run=run_record)

    sweeping = commands.add_parser("sweep", help="runs of `record`, at each threshold")
    sweeping.add_argument("files", nargs="+", type=Path)
    sweeping.add_argument("--whole-lines", dest="lines", action="store_true", help="or nothing")
    sweeping.add_argument("--noise", type=float, default=NOISE, help="to compare runs at")
    sweeping.set_defaults(run=run_sweep)

    cutting = commands.add_parser("past", help="clone a repository as it was at the cut")
    add_history_options(cutting)
    cutting.add_argument("folder", type=Path)
    cutting.set_defaults(run=run_past)
    return main


if __name__ == "__main__":
    arguments = parser().parse_args()
    try:
        arguments.run(arguments)
    except (BurnishError, OSError) as error:
        print(f"bench.history: {error}", file=sys.stderr)
        sys.exit(2)
