"""Builds a project's index: from the cache where it can, and in parallel where it cannot."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from burnish.errors import BurnishError
from burnish.index.packing import pack
from burnish.index.summary import UNREAD
from burnish.project.batches import Effort, grouped, share_out
from burnish.project.cache import Cache
from burnish.quality.model.naming import is_test_file

Reader = Callable[[], bytes]

_NOTHING = pack(UNREAD)


def packed_modules(files: Mapping[str, Reader], effort: Effort, cache: Cache) -> dict[str, bytes]:
    """What the index holds of each file. One that cannot be read, or is a test, has only a name."""
    modules = dict.fromkeys(files, _NOTHING)
    sizes: dict[str, int] = {}
    for name, read in files.items():
        if data := None if is_test_file(name) else _read(read):
            if known := cache.get_bytes(cache.module_key(data)):
                modules[name] = known
            else:
                sizes[name] = len(data)
    for batch, results in _indexed(files, list(grouped(sizes)) if sizes else [], effort):
        made = [it for it in zip(batch.items(), results, strict=True) if isinstance(it[1], bytes)]
        cache.put_bytes({cache.module_key(data): module for (_, data), module in made})
        modules |= {name: module for (name, _), module in made}
    return modules


def _indexed(
    files: Mapping[str, Reader], groups: list[list[str]], effort: Effort
) -> Iterator[tuple[dict[str, bytes], list[Any]]]:
    """After an edit there is one group, which takes less time than to start a process."""
    batches = ({name: _read(files[name]) for name in group} for group in groups)
    if len(groups) == 1:
        from burnish.project.summarising import summarise_files

        yield from ((batch, [*summarise_files([*batch.values()])]) for batch in batches)
    elif groups:
        labelled = ((batch, [*batch.values()]) for batch in batches)
        function = "burnish.project.summarising:summarise_files"
        yield from share_out(function, labelled, len(groups), effort)


def _read(read: Reader) -> bytes:
    with suppress(BurnishError):
        return read()
    return b""
