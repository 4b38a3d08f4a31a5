"""Places in the project where lines like those above the cursor stand, with what follows them."""

import heapq
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from burnish.context.excerpts import MAX_CHARACTERS, Excerpt, Neighbours, piece_of, saved_text
from burnish.errors import BurnishError
from burnish.project.roots import Project
from burnish.prompt.context import Context

# In a larger project, those in the nearest folders.
MAX_FILES = 2000
_FILES_SEARCHED = 8
_LINES_COMPARED = 8
_LINES_BEFORE, _LINES_AFTER = 4, 12
# How much less each line counts than the one after it: above the cursor, and at a like place.
_FADING, _FADING_THERE = 0.8, 0.9
_MIN_LIKENESS = 0.25
# So many lines above the cursor are in even a short window.
_IN_SIGHT = 45
_NAME = re.compile(r"[A-Za-z_]\w{2,}")


class _Match(NamedTuple):
    likeness: float
    line: int
    text: str
    file: Path | None


def like_code(
    context: Context, file: Path, project: Project, neighbours: Neighbours
) -> Iterator[Excerpt]:
    """The most alike first. Rare names count most, and the file itself is searched too."""
    names = {it: _names_in(it, neighbours) for it in _nearest(file, project, neighbours)}
    weights = _weights(context.prefix, names)
    overlap = {it: sum(weights[name] for name in weights.keys() & names[it]) for it in names}
    searched = heapq.nlargest(_FILES_SEARCHED, overlap, key=overlap.__getitem__)
    matches = _matches_out_of_sight(context, weights)
    matches += [match for it in searched for match in _matches(neighbours.text(it), it, weights)]
    taken: list[_Match] = []
    for match in sorted(matches, key=lambda it: -it.likeness):
        if not any(_overlap(match, other) for other in taken):
            taken.append(match)
            lines = range(max(0, match.line - _LINES_BEFORE), match.line + _LINES_AFTER)
            if piece := piece_of((match.file or file).name, match.text, lines):
                yield piece, match.file


def _nearest(file: Path, project: Project, neighbours: Neighbours) -> list[Path]:
    folders = set(file.parents)
    with suppress(BurnishError):
        others = (it for it in project.modules().values() if it != file)
        found = heapq.nsmallest(
            MAX_FILES, others, key=lambda it: (-len(folders.intersection(it.parents)), it)
        )
        return list(filter(neighbours.in_workspace, found))
    return []


def _names_in(file: Path, neighbours: Neighbours) -> frozenset[str]:
    if file in neighbours.buffers:
        return frozenset(_NAME.findall(neighbours.buffers[file]))
    with suppress(OSError):
        return _saved_names(file, file.stat().st_mtime_ns)
    return frozenset()


@lru_cache(maxsize=MAX_FILES + 100)
def _saved_names(file: Path, _version: int) -> frozenset[str]:
    return frozenset(map(sys.intern, set(_NAME.findall(saved_text(file)))))


def _weights(prefix: str, names: Mapping[Path, frozenset[str]]) -> dict[str, float]:
    """Inverse document frequency for each name of the last lines, as shares of 1."""
    lines = list(filter(str.strip, prefix[-2000:].split("\n")))[-_LINES_COMPARED:]
    ages = {it: len(lines) - at for at, line in enumerate(lines) for it in _NAME.findall(line)}
    counts = Counter(name for own in names.values() for name in own.intersection(ages))
    weights = {
        name: math.log((len(names) + 2) / (counts[name] + 1)) * _FADING**age
        for name, age in ages.items()
    }
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def _matches_out_of_sight(context: Context, weights: Mapping[str, float]) -> list[_Match]:
    own, line = context.prefix + context.suffix, context.prefix.count("\n")
    found = _matches(own[:MAX_CHARACTERS], None, weights)
    return [it for it in found if not line - _IN_SIGHT < it.line <= line + _LINES_BEFORE]


def _matches(text: str, file: Path | None, weights: Mapping[str, float]) -> Iterator[_Match]:
    last_seen: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if shared := [name for name in _NAME.findall(line) if name in weights]:
            recent = {k: at for k, at in last_seen.items() if number - at < _LINES_COMPARED}
            last_seen = recent | dict.fromkeys(shared, number)
            likeness = sum(weights[k] * _FADING_THERE ** (number - n) for k, n in last_seen.items())
            if likeness >= _MIN_LIKENESS:
                yield _Match(likeness, number, text, file)


def _overlap(match: _Match, other: _Match) -> bool:
    return match.file == other.file and abs(match.line - other.line) <= _LINES_BEFORE + _LINES_AFTER
