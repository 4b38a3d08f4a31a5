"""What git knows of a project: earlier texts, and the files that changed."""

import os
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.sources import decode
from burnish.system.git import git_fields, run_git, without_filters

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--find-renames", "-z")


@dataclass(frozen=True)
class ChangedFile:
    """A file's path now and before, from the repository's top. None if deleted, or if new."""

    now: str | None
    before: str | None


def text_at(path: Path, ref: str = "HEAD") -> str | None:
    """A file's text in a commit. None if it was not there, or there is no repository or no git."""
    try:
        return decode(bytes_at(path.parent, ref, f"./{path.name}"))[0]
    except BurnishError:
        return None


def bytes_at(folder: Path, ref: str, name: str) -> bytes:
    """The content, in a commit, of the file with this path from the repository's top."""
    return run_git(folder, "cat-file", "blob", "--end-of-options", f"{ref}:{name}")


def repository_of(folder: Path) -> Path:
    """The top folder of the work tree."""
    try:
        return Path(
            os.fsdecode(run_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))
        )
    except BurnishError as error:
        raise BurnishError(f"--since needs a git repository at {folder}. {error}") from error


def fork_point(top: Path, ref: str) -> str:
    """The commit where HEAD left `ref`, so that later work on `ref` is no part of the change."""
    try:
        commit = run_git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except BurnishError as error:
        raise BurnishError(
            f"there is no commit {ref!r} in {top}. Name a branch, a tag or a commit; "
            "in a shallow clone, fetch it first."
        ) from error
    try:
        return run_git(top, "merge-base", commit.decode().strip(), "HEAD").decode().strip()
    except BurnishError:
        return commit.decode().strip()  # A shallow clone may hold no common commit.


def changes_since(top: Path, commit: str) -> list[ChangedFile]:
    """How the work tree differs from a commit, untracked files included."""
    _check_contents(top, commit)
    fields = iter(git_fields(top, *without_filters(top), *_DIFF, "--name-status", commit, "--"))
    changes = []
    for status, name in zip(fields, fields, strict=True):
        now = next(fields) if status[0] in "RC" else name
        changes.append(
            ChangedFile(None if status == "D" else now, None if status[0] in "AC" else name)
        )
    untracked = git_fields(top, "ls-files", "--others", "--exclude-standard", "-z")
    return changes + [ChangedFile(name, None) for name in untracked]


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
