"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache


@contextmanager
def progress_bar(unit: str = "files") -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the counts done and to do. Its first call loads Rich and shows it."""
    with ExitStack() as stack:

        @cache
        def shown() -> Callable[[int, int], None]:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

            columns = ("Scoring", BarColumn(), MofNCompleteColumn(), unit, TimeElapsedColumn())
            bar = Progress(*columns, console=Console(stderr=True), transient=True)
            task = stack.enter_context(bar).add_task("")
            return lambda done, total: bar.update(task, completed=done, total=total)

        def update(done: int, total: int) -> None:
            if sys.stderr.isatty():
                shown()(done, total)

        yield update
