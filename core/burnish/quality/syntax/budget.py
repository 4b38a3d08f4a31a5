"""The memory and the time that one text may take. The time grows with its size, and no faster."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from burnish.quality.syntax.parsing import NotJudgedError
from burnish.reading import MEGABYTE

# Ordinary code takes a tenth of this or less.
BASE_SECONDS = 3
SECONDS_A_MEGABYTE = 100
TOOL_SECONDS_A_MEGABYTE = 30

MAX_MEMORY = 750 * MEGABYTE
# No text as short as this comes near that, and looking takes time.
_SMALL = 100_000

_limits = threading.local()


class TooCostlyError(NotJudgedError):
    """An analyzer was stopped, as it would be for this text every time."""

    def __init__(self, analyzer: str, resource: str) -> None:
        super().__init__(
            f"{analyzer} took too much {resource} for a file of this size, and was stopped. "
            "Split its longest function or statement, or exclude the file."
        )


def seconds_for(text: str, rate: int = TOOL_SECONDS_A_MEGABYTE) -> float:
    """What ruff or ty may take or, at their own rate, Burnish's checks."""
    return BASE_SECONDS + rate * len(text) / 2**20


@contextmanager
def budget_for(text: str) -> Iterator[None]:
    """Give `check_budget` its limits, on this thread."""
    _limits.time = time.thread_time() + seconds_for(text, SECONDS_A_MEGABYTE)
    _limits.memory = _memory() + MAX_MEMORY if len(text) > _SMALL else None
    try:
        yield
    finally:
        _limits.time, _limits.memory = math.inf, None


def check_budget() -> None:
    """Call this in a loop whose every turn may look at the whole file, or keeps what it makes."""
    if time.thread_time() > getattr(_limits, "time", math.inf):
        raise TooCostlyError("the analysis", "time")
    if (limit := getattr(_limits, "memory", None)) and _memory() > limit:
        raise TooCostlyError("the analysis", "memory")


def _memory() -> int:
    import psutil

    return psutil.Process().memory_info().rss
