"""Which two moments `--since` compares. Under pre-commit, those that pre-commit is checking."""

import os
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project import git


@dataclass(frozen=True)
class Since:
    """What was asked. `by_pre_commit`: the named files are the change, as pre-commit lists it.

    With `within`, no file is read that lies outside that folder, or links out of it.
    """

    ref: str
    staged: bool = False
    by_pre_commit: bool = False
    within: Path | None = None


@dataclass(frozen=True)
class Span:
    """`head` is a commit, `git.STAGED`, or None for the work tree. A merge has a second base."""

    bases: tuple[str, ...]
    head: str | None = None


def is_under_pre_commit() -> bool:
    """Whether pre-commit started this process."""
    return os.environ.get("PRE_COMMIT") == "1"


def span_of(top: Path, since: Since, named: set[str]) -> Span:
    """`named` has the paths, from `top`, of the files that were asked for."""
    head = git.STAGED if since.staged else None
    if since.ref != "HEAD":
        return Span((git.fork_point(top, since.ref),), head)
    start, end = (os.environ.get(f"PRE_COMMIT_{side}_REF") for side in ("FROM", "TO"))
    last = git.find_commit(top, "HEAD")
    if since.by_pre_commit and start and end:
        end = git.commit_named(top, end)
        return Span((git.fork_point(top, start, end),), None if end == last else end)
    if last is None:
        return Span((git.empty_tree(top),), head)
    if merged := git.find_commit(top, "MERGE_HEAD"):
        return Span((last, merged), head)
    if since.by_pre_commit and named.isdisjoint(_uncommitted(top, last)):
        # `pre-commit run --all-files` in CI, which would otherwise pass whatever was committed.
        return Span((_parent(top, last),), head)
    return Span((last,), head)


def _uncommitted(top: Path, last: str) -> list[str | None]:
    return [*(it.now for it in git.changes_between(top, last, None)), *git.untracked_files(top)]


def _parent(top: Path, commit: str) -> str:
    if parent := git.find_commit(top, f"{commit}^"):
        return parent
    if git.is_shallow(top):
        raise BurnishError(
            "nothing is uncommitted, so the last commit is to be judged, but this shallow clone "
            "lacks the one before it. Run `git fetch --deepen 1`, or set `fetch-depth: 0` in CI."
        )
    return git.empty_tree(top)
