"""The user's latest edits: what differs from the last commit, in the files that were used last."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from burnish.context.excerpts import MAX_CHARACTERS, Excerpt, Neighbours, piece_of
from burnish.errors import BurnishError
from burnish.project import git
from burnish.project.roots import MODULE_SUFFIXES
from burnish.prompt.context import Context, with_lf

_MAX_FILES = 3
_MAX_REPLACED = 14
_MAX_ADDED = 10
# So many lines above the cursor are in even a short window.
_IN_SIGHT = 40
_BESIDE = 2


def own_edits(context: Context, file: Path) -> Iterator[Excerpt]:
    """Those of the file that is being edited."""
    if (old := git.text_at(file)) is not None:
        yield from edits_since(with_lf(old), context, file)


def edits_since(old: str, context: Context, file: Path) -> Iterator[Excerpt]:
    """What stood at the cursor before, then what was added out of sight, nearest first."""
    new, line = context.prefix + context.suffix, context.prefix.count("\n")
    if max(len(old), len(new)) > MAX_CHARACTERS:
        return
    for gone, added in sorted(changed_lines(old, new), key=lambda it: _distance(it[1], line)):
        if _distance(added, line) <= _BESIDE and gone:
            piece = piece_of(file.name, old, gone[:_MAX_REPLACED])
        elif added.start > line or added.stop < line - _IN_SIGHT:
            piece = piece_of(file.name, new, added[:_MAX_ADDED])
        else:
            continue
        if piece:
            yield piece, None


def other_edits(file: Path, top: Path, neighbours: Neighbours) -> Iterator[Excerpt]:
    """What was added to the other files of the repository at `top`."""
    for other in [it for it in _changed(top, neighbours) if it != file][:_MAX_FILES]:
        if new := neighbours.text(other):
            yield from additions(with_lf(git.text_at(other) or ""), new, other)


def additions(old: str, new: str, file: Path) -> Iterator[Excerpt]:
    """What was added to a file, the longest hunk first."""
    for added in sorted((added for _, added in changed_lines(old, new)), key=len, reverse=True):
        if piece := piece_of(file.name, new, added[:_MAX_ADDED]):
            yield piece, file


def _changed(top: Path, neighbours: Neighbours) -> list[Path]:
    """The files in use, then the other changed ones, the last saved first."""
    try:
        tracked = (it.now for it in git.changes_between(top, "HEAD", None) if it.now)
        saved = [top / name for name in (*tracked, *git.untracked_files(top))]
    except BurnishError:
        return []
    saved = sorted((it for it in saved if it.suffix in MODULE_SUFFIXES), key=_saved_at)[::-1]
    in_use = (
        it
        for it, text in neighbours.buffers.items()
        if it.is_relative_to(top) and with_lf(text) != with_lf(git.text_at(it) or "")
    )
    return list(dict.fromkeys([*in_use, *saved]))


def _saved_at(file: Path) -> float:
    with suppress(OSError):
        return file.stat().st_mtime
    return 0


def changed_lines(old: str, new: str) -> Iterator[tuple[range, range]]:
    """The lines that went, and those that came in their place."""
    from rapidfuzz.distance import Indel

    before, after = old.split("\n"), new.split("\n")
    gone = came = 0
    for start, new_start, size in Indel.editops(before, after).as_matching_blocks():
        # An empty line that both have does not part one change from the next.
        if size and not "".join(before[start : start + size]).strip():
            continue
        if (start, new_start) != (gone, came):
            yield range(gone, start), range(came, new_start)
        gone, came = start + size, new_start + size


def _distance(lines: range, line: int) -> int:
    return max(0, lines.start - line, line - lines.stop)
