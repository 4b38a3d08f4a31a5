"""What git knows of a project: earlier texts, and the files that changed."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.content import MAX_NOTEBOOK
from burnish.project.sources import decode
from burnish.system.git import git_fields, run_git, without_filters

# In place of a commit: what is staged. No ref can be spelled so.
STAGED = ":"
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--find-renames")
_REGULAR_FILE = "100"


@dataclass(frozen=True)
class ChangedFile:
    """A file's path now and before, from the repository's top. None if deleted, or if new.

    `blob` is the id of its content before.
    """

    now: str | None
    before: str | None = None
    blob: str = ""


def text_at(path: Path, ref: str = "HEAD") -> str | None:
    """A file's text in a commit. None if it was not there, or there is no repository or no git."""
    try:
        name = f"{ref}:./{path.name}"
        return decode(run_git(path.parent, "cat-file", "blob", "--end-of-options", name))[0]
    except BurnishError:
        return None


def repository_of(folder: Path, needed_by: str) -> Path:
    """The top folder of the work tree."""
    try:
        return Path(
            os.fsdecode(run_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))
        )
    except BurnishError as error:
        raise BurnishError(f"{needed_by} needs a git repository at {folder}. {error}") from error


def find_commit(top: Path, ref: str) -> str | None:
    """The id of the commit that a name stands for, if there is one."""
    try:
        found = run_git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except BurnishError:
        return None
    return found.decode().strip()


def commit_named(top: Path, ref: str) -> str:
    """`find_commit`, for a name that the user gave."""
    if commit := find_commit(top, ref):
        return commit
    raise BurnishError(
        f"there is no commit {ref!r} in {top}. Name a branch, a tag or a commit; "
        "in a shallow clone, fetch it first."
    )


def fork_point(top: Path, ref: str, head: str = "HEAD") -> str:
    """The commit where `head` left `ref`, so that later work on `ref` is no part of the change."""
    commit = commit_named(top, ref)
    try:
        return run_git(top, "merge-base", commit, head).decode().strip()
    except BurnishError as error:
        if is_shallow(top) and commit not in _cut_off_parents(top, head):
            raise BurnishError(
                f"this shallow clone lacks the commit where the change left {ref!r}. "
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in CI."
            ) from error
        return commit


def _cut_off_parents(top: Path, head: str) -> list[str]:
    """The oldest commits of a shallow clone still name their parents."""
    oldest = run_git(top, "rev-list", "--max-parents=0", "--pretty=raw", head).split(b"\n")
    return [line.split()[1].decode() for line in oldest if line.startswith(b"parent ")]


def empty_tree(top: Path) -> str:
    """What comes before the first commit."""
    return run_git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()


def is_shallow(top: Path) -> bool:
    """Whether the clone lacks its earlier history."""
    return run_git(top, "rev-parse", "--is-shallow-repository").startswith(b"true")


def blobs_of(top: Path, commit: str) -> dict[str, str]:
    """The id of each regular file's content, by its path, in a commit or in `STAGED`."""
    if commit == STAGED:
        entries, column = git_fields(top, "ls-files", "--stage", "-z", hooks_index=True), 1
    else:
        entries, column = git_fields(top, "ls-tree", "-r", "-z", commit), 2
    files = (entry.split("\t", 1) for entry in entries if entry.startswith(_REGULAR_FILE))
    return {path: facts.split()[column] for facts, path in files}


def read_blobs(top: Path, blobs: Iterable[str]) -> dict[str, bytes]:
    """The contents, less those that are over every limit on size."""
    if not (asked := "\n".join(set(blobs)).encode()):
        return {}
    try:
        listed = run_git(top, "cat-file", "--batch-check", feed=asked).splitlines()
        sizes = {blob: int(size) for blob, _, size in map(bytes.split, listed)}
    except (BurnishError, ValueError) as error:
        raise _lacking(top) from error
    small = [blob for blob, size in sizes.items() if size <= MAX_NOTEBOOK]
    stream = io.BytesIO(run_git(top, "cat-file", "--batch", feed=b"\n".join(small)))
    contents = {}
    for blob in small:
        stream.readline()
        contents[blob.decode()] = stream.read(sizes[blob] + 1)[:-1]
    return contents


def changes_between(top: Path, base: str, head: str | None) -> list[ChangedFile]:
    """How a commit, `STAGED` or, for None, the tracked files on disk differ from `base`."""
    _check_contents(top, base)
    sides = {None: [base], STAGED: ["--cached", base]}.get(head, [base, str(head)])
    command = (*without_filters(top), "diff", *PLAIN_DIFF, "--raw", "--no-abbrev", "-z")
    fields = iter(git_fields(top, *command, *sides, "--", hooks_index=head == STAGED))
    changes = []
    for facts, name in zip(fields, fields, strict=True):
        mode, _, blob, _, status = facts.removeprefix(":").split()
        now = next(fields) if status[0] in "RC" else name
        was_there = mode.startswith(_REGULAR_FILE) and status[0] != "C"
        changes.append(
            ChangedFile(None if status == "D" else now, name if was_there else None, blob)
        )
    return changes


def untracked_files(top: Path) -> list[str]:
    """Those that git does not ignore."""
    return git_fields(top, "ls-files", "--others", "--exclude-standard", "-z")


def _check_contents(top: Path, commit: str) -> None:
    """Without a file's earlier text, all of its findings would count as new."""
    if b"promisor" not in run_git(top, "config", "--list", "--name-only"):
        return
    listed = run_git(top, "rev-list", "--objects", "--missing=print", f"{commit}^{{tree}}")
    if any(line.startswith(b"?") for line in listed.splitlines()):
        raise BurnishError(
            f"{top} is a partial clone that lacks files of {commit[:12]}, and scoring fetches "
            f"nothing. `git archive {commit[:12]} > {os.devnull}` fetches them."
        )


def _lacking(top: Path) -> BurnishError:
    return BurnishError(
        f"{top} lacks files of its own history, as a partial clone does, and scoring fetches "
        "nothing. Clone it again without --filter."
    )
