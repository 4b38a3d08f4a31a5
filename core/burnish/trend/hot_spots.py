"""Poor functions that change often, where a clean-up pays back soonest."""

import codecs
import heapq
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from burnish.project.content import is_notebook
from burnish.project.git import PLAIN_DIFF
from burnish.project.scored import Scored
from burnish.system.git import run_git
from burnish.trend.commits import LOG

MAX_HOT_SPOTS = 10
_POOR_UNDER = 90
_MIN_CHANGES = 2
_HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# With other marks for the lines of code, none of those can pass for a heading.
_PATCHES = (
    *("--diff-merges=first-parent", "--patch", "--unified=0", "--inter-hunk-context=0"),
    *("--ignore-all-space", "--src-prefix=a/", "--dst-prefix=b/", "--format=%H"),
    *("--output-indicator-old=<", "--output-indicator-new=>", *PLAIN_DIFF),
)


@dataclass(frozen=True)
class HotSpot:
    """`path` is from the repository's top. `changes` counts commits; a merged branch is one."""

    path: str
    name: str
    line: int
    score: int
    changes: int


@dataclass
class _Patch:
    """One commit's edit of one file. A hunk is a range of lines before, and one after."""

    before: str = ""
    after: str = ""
    hunks: list[tuple[range, range]] = field(default_factory=list)


@dataclass
class _Followed:
    """A function's lines as of the commit that has been reached, going back."""

    spot: tuple[str, str, int, int]
    lines: range
    changes: int = 0


def hot_spots(top: Path, commits: str, results: Mapping[str, Scored]) -> list[HotSpot]:
    """By changes within a range of commits, times the points lost. `results` are its end's."""
    by_file = {path: _poor_functions(path, scored) for path, scored in results.items()}
    followed = [function for functions in by_file.values() for function in functions]
    for patch in _patches(top, commits) if followed else ():
        functions = by_file.pop(patch.after, [])
        for function in functions:
            _go_back(function, patch.hunks)
        by_file[patch.before] = functions
    spots = [HotSpot(*it.spot, it.changes) for it in followed if it.changes >= _MIN_CHANGES]
    return heapq.nlargest(MAX_HOT_SPOTS, spots, key=lambda it: it.changes * (100 - it.score))


def _poor_functions(path: str, scored: Scored) -> list[_Followed]:
    """A notebook's lines are not those of its file."""
    functions = [] if scored.is_test or is_notebook(scored.path) else scored.report.functions
    return [
        _Followed((path, it.name, it.line, it.score), range(it.line, it.end_line + 1))
        for it in functions
        if it.score < _POOR_UNDER
    ]


def _go_back(function: _Followed, hunks: list[tuple[range, range]]) -> None:
    lines = function.lines
    if lines and any(new.start < lines.stop and lines.start < new.stop for _, new in hunks):
        function.changes += 1
    if lines:
        function.lines = range(_earlier(lines[0], hunks).start, _earlier(lines[-1], hunks).stop)


def _earlier(line: int, hunks: list[tuple[range, range]]) -> range:
    """The lines that a line came from: none, if it was inserted."""
    shift = 0
    for old, new in hunks:
        if line in new:
            return old
        if line >= new.stop:
            shift = old.stop - new.stop
    return range(line + shift, line + shift + 1)


def _patches(top: Path, commits: str) -> Iterator[_Patch]:
    """Newest first. A file that is added comes from the name ""."""
    log = run_git(top, *LOG, *_PATCHES, commits, "--", "*.py", "*.pyw")
    for text in log.split(b"\ndiff --git ")[1:]:
        patch = _Patch()
        for line in text.split(b"\n"):
            if hunk := _HUNK.match(line):
                patch.hunks.append((_lines(hunk[1], hunk[2]), _lines(hunk[3], hunk[4])))
            elif line.startswith((b"--- ", b"rename from ")):
                patch.before = _name(line)
            elif line.startswith((b"+++ ", b"rename to ")):
                patch.after = _name(line)
        if patch.after:
            yield patch


def _lines(start: bytes, count: bytes | None) -> range:
    """Git places an empty range at the line before it."""
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))


def _name(heading: bytes) -> str:
    is_rename = heading.startswith(b"rename")
    name = heading.split(b" ", 1 + is_rename)[-1].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return "" if name == b"/dev/null" else os.fsdecode(name if is_rename else name[2:])
