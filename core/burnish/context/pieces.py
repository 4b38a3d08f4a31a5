"""The parts of other files that best help the model at a cursor, most useful first."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from burnish.context.imports import Excerpt, import_lines, imported_outlines
from burnish.project.privacy import Exclusions, may_record
from burnish.prompt.context import Context, Piece, with_lf

_NEARBY = 1500
_MAX_DEFINITIONS = 6
_CHUNK_LINES = 12
_MAX_LINES = 3000
_LEAST_LIKENESS = 0.15
_NAME = re.compile(r"[A-Za-z_]\w{2,}")


class OpenFile(Protocol):
    """A buffer of the editor. One that was never saved has no path."""

    @property
    def path(self) -> Path | None: ...

    @property
    def text(self) -> str: ...


def choose_pieces(
    context: Context, path: Path | None, recent: Sequence[OpenFile], exclusions: Exclusions
) -> tuple[Excerpt, ...]:
    """Definitions imported and used nearby, the file's own imports, and like code in open files."""
    nearby = context.prefix[-_NEARBY:] + context.suffix[: _NEARBY // 4]
    last_use = {name: order for order, name in enumerate(_NAME.findall(nearby))}
    outlines = dict(imported_outlines(context.prefix, path, exclusions)) if path else {}
    used = sorted(outlines.keys() & last_use.keys(), key=lambda name: -last_use[name])
    pieces = [outlines[name] for name in used[:_MAX_DEFINITIONS]]
    above = import_lines(context.prefix[:-_NEARBY])
    if lines := [line for line in above if last_use.keys() & _imported_names(line)]:
        pieces.append((Piece("imports", "\n".join(lines[:_MAX_DEFINITIONS])), None))
    pieces += _like_chunks(set(last_use), [it for it in recent if may_record(it.path, exclusions)])
    pieces += [piece for name, piece in outlines.items() if name not in last_use][:_MAX_DEFINITIONS]
    return tuple(pieces)


def _imported_names(statement: str) -> list[str]:
    return _NAME.findall(statement.partition("import ")[2])


def _like_chunks(names: set[str], documents: Sequence[OpenFile]) -> Iterator[Excerpt]:
    def likeness(chunk: str) -> float:
        own = set(_NAME.findall(chunk))
        return len(own & names) / max(1, len(own | names))

    for document in documents:
        lines = with_lf(document.text).split("\n")[:_MAX_LINES]
        starts = range(0, len(lines), _CHUNK_LINES // 2)
        best = max(("\n".join(lines[s : s + _CHUNK_LINES]) for s in starts), key=likeness)
        if likeness(best) >= _LEAST_LIKENESS:
            title = document.path.name if document.path else "untitled.py"
            yield Piece(title, best.strip("\n")), document.path
