"""How the work on many files is shared out."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from burnish.project.warm import Warm

K = TypeVar("K")

# Enough to share the analyzers' start-up, and little enough to keep every core busy to the end.
_BATCH_BYTES = 100_000
_BATCH_FILES = 64
# Up to this many, starting workers and losing what is warm costs more than their cores give.
_FEW_BATCHES = 8


@dataclass(frozen=True)
class Effort:
    """How to go about a run. `progress` is told the files done and to do, of those not cached.

    Runs that follow one another on versions of a project share a `warm`.
    """

    processes: int | None = None
    cache: bool = True
    progress: Callable[[int, int], None] = lambda done, total: None
    warm: Warm | None = None


def share_out(
    function: str,
    batches: Iterable[tuple[K, Sequence[object]]],
    count: int,
    effort: Effort,
    shared: Sequence[object] = (),
) -> Iterator[tuple[K, list[Any]]]:
    """`map_batches` for so many batches, in as many processes as are worth starting."""
    if effort.warm and (count <= _FEW_BATCHES or effort.processes == 1):
        call = pkgutil.resolve_name(function)
        return ((label, call(items, *shared)) for label, items in batches)
    from burnish.project.workers import default_workers, map_batches

    return map_batches(function, batches, min(effort.processes or default_workers(), count), shared)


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
