"""What git knows of a project: earlier texts, and the files that changed."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.sources import decode

_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Change:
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


def changes_since(top: Path, commit: str) -> list[Change]:
    """How the work tree differs from a commit, untracked files included."""
    fields = iter(git_fields(top, "diff", "--name-status", "--find-renames", "-z", commit, "--"))
    changes = []
    for status, name in zip(fields, fields, strict=True):
        now = next(fields) if status[0] in "RC" else name
        changes.append(Change(None if status == "D" else now, None if status[0] in "AC" else name))
    untracked = git_fields(top, "ls-files", "--others", "--exclude-standard", "-z")
    return changes + [Change(name, None) for name in untracked]


def git_fields(folder: Path, *arguments: str) -> list[str]:
    """The names and other fields that git prints with `-z`."""
    return [os.fsdecode(field) for field in run_git(folder, *arguments).split(b"\0") if field]


def _program() -> str | None:
    """Never a `git` in the working folder, which Windows tries first: that is the project's."""
    name = "git.exe" if sys.platform == "win32" else "git"
    folders = (folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute())
    return next(filter(None, (shutil.which(str(folder / name)) for folder in folders)), None)


def run_git(folder: Path, *arguments: str) -> bytes:
    """Git's output. Raises BurnishError, with git's own words, if it fails."""
    program = _program()
    if program is None:
        raise BurnishError("git is not on the PATH. Install it and try again.")
    # A repository's own configuration could name any program as its file monitor.
    command = [program, "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder)]
    try:
        done = subprocess.run(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise BurnishError(f"git did not run: {error}") from error
    if done.returncode:
        raise BurnishError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
