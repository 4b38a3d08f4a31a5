"""The commits that repeat a change, each with the project as it was before."""

import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial

from bench.next_edit.changes import steps
from burnish.index.packing import unpack_module
from burnish.index.project import Index
from burnish.project.batches import Effort
from burnish.project.cache import open_cache
from burnish.project.indexing import packed_modules
from burnish.quality.syntax.source import normalize
from burnish.system.git import git_fields, run_git

# More than this is the work of a program, or of many days.
MAX_FILES, MAX_LINES = 20, 400


@dataclass(frozen=True)
class RepeatingCommit:
    """`repeated` counts each change that the commit makes more than once."""

    id: str
    before: dict[str, str]
    after: dict[str, str]
    index: Index
    repeated: Counter


def repeating_commits(repository):
    """Newest first."""
    log = ("log", "--no-merges", "--min-parents=1", "--format=%H", "--", "*.py")
    git = ["git", "-C", repository, "cat-file", "--batch"]
    with subprocess.Popen(git, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        read = cache(partial(_blob, reader))
        modules = {}
        for commit in run_git(repository, *log).decode().split():
            names = _edited(repository, commit)
            after = {name: read(f"{commit}:{name}") for name in names}
            found = (it for name in names for it in steps(read(f"{commit}^:{name}"), after[name]))
            counts = sum((step.changes() for step in found), Counter())
            if repeated := Counter({change: n for change, n in counts.items() if n > 1}):
                blobs = _blobs(repository, f"{commit}^")
                before = {name: read(blob) for name, blob in blobs.items()}
                yield RepeatingCommit(commit, before, after, _index(before, modules), repeated)


def _edited(repository, commit):
    options = ("--numstat", "-z", "--no-renames", "--diff-filter=M")
    rows = [
        it.split("\t")
        for it in git_fields(repository, "diff", *options, f"{commit}^", commit, "--", "*.py")
    ]
    lines = sum(int(count) for row in rows for count in row[:2] if count.isdecimal())
    return [row[2] for row in rows] if len(rows) <= MAX_FILES and lines <= MAX_LINES else []


def _blobs(repository, commit):
    rows = (it.split("\t") for it in git_fields(repository, "ls-tree", "-r", "-z", commit))
    return {name: about.split()[2] for about, name in rows if name.endswith(".py")}


def _blob(reader, name):
    reader.stdin.write(f"{name}\n".encode())
    reader.stdin.flush()
    size = int(reader.stdout.readline().split()[2])
    return normalize(reader.stdout.read(size + 1)[:-1].decode(errors="replace"))


def _index(texts, known):
    new = {name: text.encode for name, text in texts.items() if (name, text) not in known}
    with open_cache() as stored:
        packed = packed_modules(new, Effort(processes=1), stored)
    known |= {(name, texts[name]): unpack_module(data) for name, data in packed.items()}
    return Index({name: known[name, text] for name, text in texts.items()})
