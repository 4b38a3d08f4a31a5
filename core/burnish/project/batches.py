"""How the work on many files is shared out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

K = TypeVar("K")

# Enough to share the analyzers' start-up, and little enough to keep every core busy to the end.
_BATCH_BYTES = 100_000
_BATCH_FILES = 64


@dataclass(frozen=True)
class Effort:
    """How to go about a run. `progress` is told the files done and to do, of those not cached."""

    processes: int | None = None
    cache: bool = True
    progress: Callable[[int, int], None] = lambda done, total: None


def processes_for(effort: Effort, batches: int) -> int:
    from burnish.project.workers import default_workers

    return min(effort.processes or default_workers(), batches)


def grouped(sizes: Mapping[K, int]) -> Iterator[list[K]]:
    """Largest first, so that no core is left with a long file at the end."""
    group: list[K] = []
    held = 0
    for key in sorted(sizes, key=lambda key: -sizes[key]):
        if group and (held + sizes[key] > _BATCH_BYTES or len(group) == _BATCH_FILES):
            yield group
            group, held = [], 0
        group.append(key)
        held += sizes[key]
    yield group
