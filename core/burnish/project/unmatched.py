"""The exclusions that leave nothing out, and so do not do what their writer meant."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from burnish.project.discovery import is_foreign
from burnish.project.patterns import Patterns

MAX_ENTRIES = 50_000


def unmatched(by_root: Mapping[Path, Patterns]) -> list[str]:
    """The lines that match no file or folder under any of the roots.

    Of a tree too large to search, only the lines that could match nothing anywhere.
    """
    lines = [line for patterns in by_root.values() for line in patterns.lines]
    matched: set[str] = set()
    for root, patterns in by_root.items():
        entries = list(islice(_entries(root), MAX_ENTRIES))
        for line, matches in patterns.each():
            if len(entries) == MAX_ENTRIES or any(matches(*entry) for entry in entries):
                matched.add(line)
    return [line for line in dict.fromkeys(lines) if line not in matched]


def _entries(root: Path) -> Iterator[tuple[str, bool]]:
    for folder, below, files in os.walk(root):
        way = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from ((way + name, True) for name in below)
        yield from ((way + name, False) for name in files)
        below[:] = [name for name in below if not is_foreign(Path(folder, name))]
