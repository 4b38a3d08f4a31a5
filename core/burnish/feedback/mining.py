"""Records made from the lines that the user added in git history, for training on day one."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from burnish.errors import BurnishError
from burnish.feedback.history import (
    Commit,
    FileRevision,
    blob,
    commits_by,
    is_marked_foreign,
    work_tree,
)
from burnish.feedback.mined_pieces import Revision, piece_adder
from burnish.feedback.record import Record
from burnish.project.discovery import is_ignored
from burnish.project.privacy import Exclusions, may_record
from burnish.project.settings import settings_for
from burnish.project.sources import decode
from burnish.prompt.context import with_lf
from burnish.prompt.stop import cut
from burnish.reading import MAX_CODE

# So that one large file, added at once, does not drown the rest.
_MAX_FROM_AN_EDIT = 200
_MAX_LINE = 200
_FOREIGN_PATH = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party|_?extern|_?_?generated_?_?"
    r"|(?:site|dist)-packages|\.?venv|node_modules)/"
    r"|_pb2(?:_grpc)?\.py$|[_.]generated\.py$|(?:^|/)(?:versioneer|parsetab|lextab)\.py$"
    r"|(?:^|/)migrations/\d+_[^/]*$",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    r"@generated|\bauto-?generated\b|\b(?:automatically|machine)[ -]generated\b"
    r"|^\W*(?:(?:this )?(?:file|code|module) (?:is |was )?)?generated (?:by|from|with)\b"
    r"|generated automatically|\bdo not (?:edit|modify)\b|form implementation generated",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER = re.compile(r"""(?:\s*(?:\#[^\n]*|(\"\"\"|''').*?\1))*""", re.DOTALL)
_LAYOUT = re.compile(r"""[\s,()\\'"]""")


def mine(folder: Path, authors: list[str] | None) -> Iterator[Record]:
    """A record for each line that these authors, or any, wrote under a folder, newest first."""
    top = work_tree(folder)
    within = folder.resolve()
    settings_for(within)  # Bad settings would leave every file out, without a word.

    @cache
    def is_left_out(name: str) -> bool:
        return bool(
            _FOREIGN_PATH.search(name)
            or is_ignored(top / PurePosixPath(name))  # also one that was added by force
            or not may_record(top / PurePosixPath(name), Exclusions())
            or is_marked_foreign(top, name)
        )

    def is_own(edit: FileRevision) -> bool:
        is_within = (top / PurePosixPath(edit.present_name)).is_relative_to(within)
        return is_within and not is_left_out(edit.present_name) and not is_left_out(edit.name)

    for commit in commits_by(top, authors):
        yield from _from_commit(top, commit, is_own)


def _from_commit(
    top: Path, commit: Commit, is_own: Callable[[FileRevision], bool]
) -> Iterator[Record]:
    if not any(edit.new and is_own(edit) for edit in commit.edits):
        return
    versions = [(edit, _text(top, edit.old), _text(top, edit.new)) for edit in commit.edits]
    # Code that the commit only moved, wrapped or formatted was written earlier, maybe by another.
    removed = "".join(_code(line) for _, old, new in versions for _, line in _added(new, old))
    earlier: list[Revision] = []
    for edit, old, new in versions:
        if new and is_own(edit) and not _is_generated(new):
            revision = Revision(top / edit.present_name, old, new, edit.is_moved)
            with_pieces = piece_adder(revision, earlier)
            for prefix, kept, suffix in _written_lines(old, new, removed):
                path = str(revision.file)
                yield with_pieces(Record("", commit.time, path, prefix, suffix, "", "mined", kept))
            earlier = [revision, *earlier]


def _written_lines(old: str, new: str, removed: str) -> Iterator[tuple[str, str, str]]:
    """Each new line of code, with the file before it and after it."""
    written = [
        (offset + len(line), line.lstrip())
        for offset, line in _added(old, new)
        if len(line) <= _MAX_LINE and re.search(r"\w", line) and _code(line) not in removed
    ]
    stride = math.ceil(len(written) / _MAX_FROM_AN_EDIT) or 1
    for end, line in written[::stride]:
        prefix, suffix = new[: end - len(line)], new[end:]
        if kept := cut(prefix, suffix, line.rstrip()).text:
            yield prefix, kept, suffix


def _added(old: str, new: str) -> Iterator[tuple[int, str]]:
    """The lines that `new` has more often than `old`, each with its offset."""
    known = Counter(old.split("\n"))
    offset = 0
    for line in new.split("\n"):
        known[line] -= 1
        if known[line] < 0:
            yield offset, line
        offset += len(line) + 1


def _text(top: Path, id_: str | None) -> str:
    data = blob(top, id_) if id_ else b""
    try:
        return with_lf(decode(data)[0]) if len(data) <= MAX_CODE and b"\0" not in data else ""
    except BurnishError:  # not text that Python could run
        return ""


def _is_generated(text: str) -> bool:
    header = _HEADER.match(text, 0, 2000)
    return bool(header and _GENERATED.search(header[0]))


def _code(line: str) -> str:
    return _LAYOUT.sub("", line)
