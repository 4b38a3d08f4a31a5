"""How often an unsafe edit fails a project's own tests. It runs them, so name only trusted ones.

python -m bench.unsafe_fixes FOLDER=PYTEST_ARGUMENTS... [--sample N] [--python PYTHON]

In a copy, a seeded sample of the unsafe edits outside the tests is made one at a time. Then
`--fix --unsafe-fixes --verify` runs on all those files, and the tests once more.
"""

import argparse
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.fix_share import share, subjects
from burnish.project.sources import recoded
from burnish.project.trial import Trial
from burnish.quality.edits.sources import checked_edits, proposals
from burnish.quality.model.naming import is_test_file


def sample(folder, files, most):
    """Each edit with its file."""
    own = [it for it in subjects(folder) if not is_test_file(str(it[0].relative_to(folder)))]
    files += [path for path, _ in own]
    places = [(*it, finding) for it in own for finding in it[1].report.findings]
    random.Random(0).shuffle(places)
    seen = set()
    for path, subject, finding in places:
        if len(seen) < most and any(not it.fix.safe for it in proposals(subject, finding)):
            edit = next(checked_edits(subject, finding), None)
            if edit and not edit.safe and edit.after.text not in seen:
                seen.add(edit.after.text)
                yield path, edit


def one_at_a_time(folder, command, files, most):
    originals, passed = {}, []
    with Trial(command) as trial:
        trial.begin()
        for path, edit in list(sample(folder, files, most)):
            originals.setdefault(path, path.read_bytes())
            passed.append(
                trial.passes(originals, {path: recoded(originals[path], edit.after.text)})
            )
            if not passed[-1]:
                line = (edit.proposal.finding or edit.proposal.function).line
                where = f"{path.relative_to(folder)}:{line}"
                print(f"  fails: {edit.proposal.kind} {where}", flush=True)
    return passed


def verified(command, files):
    flags = ["--fix", "--unsafe-fixes", "--verify", command]
    burnish = [sys.executable, "-P", "-m", "burnish", "score", *flags, *files]
    told = subprocess.run(burnish, capture_output=True, text=True).stderr.splitlines()
    status = subprocess.run(command, shell=True, capture_output=True).returncode
    lines = [it.removeprefix("burnish: ") for it in told if " fixed /" not in it]
    return "\n  ".join(
        [*lines, "The tests FAIL after it." if status else "The tests pass after it."]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER=PYTEST_ARGUMENTS")
    parser.add_argument("--sample", type=int, default=40)
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    start, every = Path.cwd(), []
    for name, _, arguments in (it.partition("=") for it in options.folders):
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(
                shutil.copytree(start / name, Path(scratch, Path(name).name), symlinks=True)
            )
            os.chdir(copy)
            pytest = f"{shlex.quote(options.python)} -m pytest -qx -p no:cacheprovider {arguments}"
            command, files = f"PYTHONPATH=src:. PYTHONHASHSEED=0 {pytest}", []
            passed = one_at_a_time(copy, command, files, options.sample)
            print(f"{copy.name}: {share(sum(passed), len(passed))} pass", flush=True)
            print(f"  --verify: {verified(command, files)}", flush=True)
            every += passed
            os.chdir(start)
    print(f"In all: {share(sum(every), len(every))}")


if __name__ == "__main__":
    main()
