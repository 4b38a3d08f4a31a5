"""How slow work on a model tells the user where it stands."""

import atexit
import sys
from contextlib import suppress
from typing import Literal, Protocol

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

Stage = Literal["downloading", "loading"]

_LINES_A_DOWNLOAD = 20


class Reporter(Protocol):
    """A terminal, or the editors that a server has."""

    def stage(self, stage: Stage, detail: str) -> None:
        """A new step has begun."""

    def advance(self, done: int, total: int) -> None:
        """So many bytes of a download have arrived."""

    def notice(self, text: str, offer: str = "") -> None:
        """Something that the user should read. `offer` names a model to change to."""


def tell_terminal(text: str) -> None:
    """Write a line to stderr. A log on a full disk, or a closed terminal, stops no work."""
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


class TerminalReporter:
    """Lines on stderr and, if that is a terminal, a progress bar."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._detail, self._step = "", 0
        self._bar: Progress | None = None

    def stage(self, stage: Stage, detail: str) -> None:
        self._detail, self._step = stage.capitalize(), 0
        self.notice(detail)

    def advance(self, done: int, total: int) -> None:
        if not self._console.is_terminal:
            if (step := _LINES_A_DOWNLOAD * done // total) != self._step:
                self._step = step
                tell_terminal(f"{self._detail}: {done / 1e6:,.1f}/{total / 1e6:,.1f} MB")
            return
        if self._bar is None:
            columns = (escape(self._detail), BarColumn(), DownloadColumn(), TimeRemainingColumn())
            self._bar = Progress(*columns, console=self._console)
            self._bar.add_task("", total=total, completed=done)
            self._bar.start()
            # A bar hides the terminal's cursor, and a download may be broken off.
            atexit.register(self._end_bar)
        self._bar.update(self._bar.task_ids[0], completed=done)
        if done >= total:
            self._end_bar()

    def notice(self, text: str, offer: str = "") -> None:
        self._end_bar()
        tell_terminal(text)

    def _end_bar(self) -> None:
        if self._bar is not None:
            atexit.unregister(self._end_bar)
            self._bar.stop()
            self._bar = None
