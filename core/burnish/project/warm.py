"""The analyses of recent files, so that their next versions cost only the functions that differ."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from burnish.quality.linter.checks import CheckCache

# An analysis takes about a hundred times the memory of its text.
_KEPT_CHARACTERS = 1_000_000
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """At its usual pace, the garbage collector spends a fifth of a run on trees that are kept."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 5, 5)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def switching_often() -> Iterator[None]:
    """A thread that feeds a pipe waits for a busy one after each write, by default for 5 ms."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 50)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Warm:
    """It lives in one process. A worker that is sent one gets one that keeps nothing."""

    def __init__(self, capacity: int = _KEPT_CHARACTERS) -> None:
        self._capacity = capacity
        self._kept: dict[str, tuple[int, CheckCache]] = {}

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Warm, (0,)

    def cache_for(self, name: str, characters: int) -> "CheckCache":
        """That of a file's last version, or a new one. The longest unused make room."""
        from burnish.quality.linter.checks import CheckCache

        _, cache = self._kept.pop(name, (0, CheckCache()))
        self._kept[name] = (characters, cache)
        while sum(size for size, _ in self._kept.values()) > self._capacity:
            del self._kept[next(iter(self._kept))]
        return cache
