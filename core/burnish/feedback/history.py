"""The Python files that some authors changed, commit by commit."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.system.git import git_fields, run_git

_COMMIT_FORMAT = "%H%x00%P%x00%at%x00%aE%x00%ae%x00%aN"
_COMMITS_A_CALL = 500
_LOG = ("log", "--no-merges", "--no-show-signature", "--ignore-missing", "--encoding=UTF-8")
_REGULAR_FILE = "100"
_NO_BLOB = re.compile("0+")


@dataclass(frozen=True)
class FileRevision:
    """One file in one commit, by the ids of its content before and after. None: it was absent.

    `present_name` is what later commits have renamed it to. If it `is_moved` or copied here, the
    old content is another file's.
    """

    name: str
    present_name: str
    old: str | None
    new: str | None
    is_moved: bool


@dataclass(frozen=True)
class Commit:
    """`time` is when its author wrote it."""

    time: float
    edits: list[FileRevision]


def work_tree(folder: Path) -> Path:
    """The top of the repository that a folder is in."""
    try:
        top = run_git(folder, "rev-parse", "--show-toplevel")
    except BurnishError as error:
        raise BurnishError(f"{folder} is not a git work tree; name one. {error}") from error
    return Path(os.fsdecode(top.removesuffix(b"\n")))


def _own_address(top: Path) -> str:
    """The e-mail address that the user commits under there."""
    try:
        return run_git(top, "config", "user.email").decode(errors="replace").strip()
    except BurnishError as error:
        raise BurnishError(
            f"git has no user.email in {top}, so your commits cannot be told from others'. "
            "Name yourself with --author ADDRESS, or take everyone's with --all-authors."
        ) from error


def authors_named(folder: Path, named: list[str] | None, *, everyone: bool) -> list[str] | None:
    """Whose commits the command line asks for. None is everyone's."""
    if named and everyone:
        raise BurnishError("--author does not go with --all-authors. Leave one out.")
    return None if everyone else named or [_own_address(work_tree(folder))]


def commits_by(top: Path, authors: list[str] | None) -> Iterator[Commit]:
    """The commits on HEAD by these addresses or names, newest first, less merges and reverts."""
    every, own = _commits(top, authors)
    while every and every[-1] not in own:
        every.pop()
    present: dict[str, str] = {}
    for start in range(0, len(every), _COMMITS_A_CALL):
        some = every[start : start + _COMMITS_A_CALL]
        renames = _renames(top, some)
        for id_ in some:
            if id_ in own:
                yield Commit(own[id_], list(_edits(top, id_, present)))
            present |= {old: present.get(new, new) for old, new in renames.get(id_, ())}


def blob(top: Path, id_: str) -> bytes:
    """The content with this id."""
    return run_git(top, "cat-file", "blob", id_)


def is_marked_foreign(top: Path, name: str) -> bool:
    """Whether `.gitattributes` says that a file is generated or vendored."""
    marks = run_git(top, "check-attr", "-z", "linguist-generated", "linguist-vendored", "--", name)
    return not {b"set", b"true"}.isdisjoint(marks.split(b"\0")[2::3])


def is_shallow(top: Path) -> bool:
    """Whether a clone lacks the start of its history."""
    return run_git(top, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _commits(top: Path, authors: list[str] | None) -> tuple[list[str], dict[str, float]]:
    """All ids, newest first, and the time of each commit in which these authors wrote."""
    wanted = {author.casefold() for author in authors or ()}
    # In a shallow clone the oldest commit seems to add everything that others had written.
    shallow = is_shallow(top)
    reverts = run_git(
        top, *_LOG, "--format=%H", "--grep=^This reverts commit ", "HEAD", "--"
    ).decode()
    log = run_git(top, *_LOG, f"--format={_COMMIT_FORMAT}", "HEAD", "--").decode(errors="replace")
    rows = [line.split("\0") for line in log.split("\n") if line]
    own = {
        id_: float(seconds or 0)
        for id_, parents, seconds, *identities in rows
        if (parents or not shallow)
        and (authors is None or not wanted.isdisjoint(map(str.casefold, identities)))
    }
    return [row[0] for row in rows], {id_: own[id_] for id_ in own.keys() - reverts.split()}


def _renames(top: Path, commits: list[str]) -> dict[str, list[tuple[str, str]]]:
    """The old and new names of the Python files that each commit moved, whoever made it."""
    options = ("--no-walk", "--format=%H", "-z", "--name-status", "-M", "--diff-filter=R")
    fields = iter(git_fields(top, *_LOG, *options, *commits, "--", "*.py", "*.pyw"))
    renames: dict[str, list[tuple[str, str]]] = {}
    commit = ""
    for field in map(str.strip, fields):
        if field.startswith("R"):
            renames.setdefault(commit, []).append((next(fields), next(fields)))
        else:
            commit = field
    return renames


def _edits(top: Path, commit: str, present: Mapping[str, str]) -> Iterator[FileRevision]:
    options = ("-r", "-z", "--root", "--no-commit-id", "-C", "--find-copies-harder")
    fields = iter(git_fields(top, "diff-tree", *options, commit))
    for header, first_name in zip(fields, fields, strict=True):
        _, mode, old, new, status = header.split()
        name = next(fields) if status[0] in "RC" else first_name
        if name.endswith((".py", ".pyw")) and (status == "D" or mode.startswith(_REGULAR_FILE)):
            old_id, new_id = (None if _NO_BLOB.fullmatch(id_) else id_ for id_ in (old, new))
            yield FileRevision(name, present.get(name, name), old_id, new_id, name != first_name)
