"""Where a command's report and its remarks go. It loads no Typer, as `burnish score` uses it."""

import io
import sys
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.discovery import SUFFIXES
from burnish.reports.terminal import has_colour, plain
from burnish.system.files import rewrite
from burnish.wording import printable


def check_output(file: Path | None) -> None:
    """Refuse to write a report over code."""
    if file and file.suffix in SUFFIXES:
        raise BurnishError(f"--output names the Python file {file}. Name another.")


def show(report: str, file: Path | None = None) -> None:
    """Write a report to a file or to stdout, with its colours only where they show."""
    if file:
        rewrite(file, plain(report).encode())
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(report if has_colour(sys.stdout) else plain(report), end="", flush=True)


def warn(message: str) -> None:
    """One line on stderr."""
    print(f"burnish: {printable(message)}", file=sys.stderr)
