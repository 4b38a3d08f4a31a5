"""Does a real fix score better than the code that it replaced? Beside all of ruff's rules.

    python -m bench.fix_commits REPOSITORY... [--each 40]

Commits are picked by their subject alone, newest first and from each repository in turn: so many
for each dimension. Each edits one Python file that is not a test. That file is scored before and
after, each time within its whole project.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from itertools import chain, islice, zip_longest
from pathlib import Path

from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.revision import Revision, blob_readers
from burnish.quality.model.naming import is_test_file

SUBJECTS = {
    "security": r"injection|\bxss\b|traversal|\bssrf\b|open redirect|vulnerab|\bcve\b|\bghsa\b"
    r"|sanitiz|insecure|timing attack|security (fix|issue)",
    "reliability": r"\bleak|unclosed|nonetype|none check|is none|attributeerror|typeerror|nameerror"
    r"|unboundlocal|missing await|bare except|mutable default|undefined (name|variable)",
    "performance": r"n\+1|(reduce|fewer|avoid).* quer|speed up|quadratic|prefetch|select_related"
    r"|improve.* performance|optimi[sz]e",
    "maintainability": r"simplif|complexity|dead code|unused|duplicated? code|deduplicate code",
}


def fixes(repository, subject):
    log = ["git", "-C", repository, "log", "--no-merges", "--format=%x00%H %s", "--name-status"]
    found = [*log, "--no-renames", "-i", "-P", f"--grep={subject}"]
    text = subprocess.run(found, capture_output=True, check=True).stdout.decode(errors="replace")
    for entry in text.split("\0")[1:]:
        head, *changes = filter(None, entry.splitlines())
        code = [it for it in changes if it.endswith(".py") and not is_test_file(it[2:])]
        if re.search(subject, head[41:], re.I) and len(code) == 1 and code[0].startswith("M"):
            yield repository, head[:40], head[41:], code[0][2:]


def judged(repository, commit, name):
    """The file's report, and how many findings ruff has."""
    blobs = {
        path: it for path, it in git.blobs_of(repository, commit).items() if path[-3:] == ".py"
    }
    revision = Revision(repository, blob_readers(repository, blobs))
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "-n", "--select=ALL"]
    command = [*ruff, "--output-format=json", f"--stdin-filename={name}", "-"]
    done = subprocess.run(command, input=revision.files[name](), capture_output=True)
    return revision.score([name], Effort(processes=1))[name].report, len(json.loads(done.stdout))


def verdict(before, after):
    return "better" if after < before else "worse" if after > before else "same"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=40)
    parser.add_argument("--list", action="store_true", help="print each commit's verdict")
    asked = parser.parse_args()
    tally = Counter()
    for dimension, subject in SUBJECTS.items():
        in_turn = zip_longest(*(fixes(it.resolve(), subject) for it in asked.repositories))
        for repository, commit, title, name in islice(filter(None, chain(*in_turn)), asked.each):
            (old, old_ruff), (new, new_ruff) = (
                judged(repository, it, name) for it in (f"{commit}^", commit)
            )
            is_judged = old.error is None and new.error is None
            by_penalty = verdict(old.penalty, new.penalty) if is_judged else "same"
            by_score = verdict(-old.score, -new.score) if is_judged else "same"
            tally.update([(dimension, by_penalty), ("Burnish, by penalty", by_penalty)])
            tally.update([("Burnish, by rounded score", by_score)])
            tally.update([("All of ruff", verdict(old_ruff, new_ruff))])
            if asked.list:
                was, now = (Counter((f.rule, f.weight) for f in it.findings) for it in (old, new))
                print(dimension, by_penalty, by_score, repository.name, commit[:9], title[:70])
                print("   ", name, "gone", dict(was - now), "new", dict(now - was), flush=True)
    print("| | Better | Same | Worse |")
    for row in ("Burnish, by penalty", *SUBJECTS, "Burnish, by rounded score", "All of ruff"):
        print(
            f"| {row} |", " | ".join(str(tally[row, it]) for it in ("better", "same", "worse")), "|"
        )


if __name__ == "__main__":
    main()
