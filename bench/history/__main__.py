"""Replay a repository's history with suggestions on. Set BURNISH_HOME to an empty folder.

python -m bench.history type REPOSITORY -o new.jsonl [--python OTHER_RELEASE/bin/python]
python -m bench.history compare old.jsonl new.jsonl
"""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from bench.history.commits import add_history_options, hunks, scratch_clone
from bench.history.editor import Page, started
from bench.history.figures import HEADING, gain, row
from bench.models import add_model_option
from burnish.errors import BurnishError


def run_type(options):
    os.environ["BURNISH_MODEL"] = options.model
    with scratch_clone(options.repository) as root, started(options.python, root, {}) as editor:
        found = hunks(root, options.cut, options.lines)
        write(options.output, (asdict(Page(editor, hunk).type_all()) for hunk in found))
    print(HEADING, row(options.repository.name, read(options.output)), sep="\n")


def run_compare(options):
    first, *others = runs = [read(file) for file in options.files]
    print(HEADING, *map(row, (file.stem for file in options.files), runs), sep="\n")
    for file, run in zip(options.files[1:], others, strict=True):
        print(f"{file.stem} saves {gain(first, run)} times as much as {options.files[0].stem}")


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

    comparing = commands.add_parser("compare", help="runs of `type`, each against the first")
    comparing.add_argument("files", nargs="+", type=Path)
    comparing.set_defaults(run=run_compare)
    return main


if __name__ == "__main__":
    arguments = parser().parse_args()
    try:
        arguments.run(arguments)
    except (BurnishError, OSError) as error:
        print(f"bench.history: {error}", file=sys.stderr)
        sys.exit(2)
