"""The processor time that one text may take. It grows with the text's size, and no faster."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from burnish.quality.parsing import NotJudgedError

# Ordinary code takes a tenth of this or less.
BASE_SECONDS = 3
SECONDS_A_MEGABYTE = 100
TOOL_SECONDS_A_MEGABYTE = 30

_deadline = threading.local()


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
    """Give `check_budget` its limit, on this thread."""
    _deadline.at = time.thread_time() + seconds_for(text, SECONDS_A_MEGABYTE)
    try:
        yield
    finally:
        _deadline.at = math.inf


def check_budget() -> None:
    """Call this in a loop whose every turn may look at the whole file."""
    if time.thread_time() > getattr(_deadline, "at", math.inf):
        raise TooCostlyError("the analysis", "time")
