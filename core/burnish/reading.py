"""Reads a user's file up to a limit, so that a huge or endless one costs no more than that."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from burnish.errors import BurnishError

MEGABYTE = 1024 * 1024
MOST_TOML = MEGABYTE
MOST_CODE = 2 * MEGABYTE
MOST_LINE = 64 * MEGABYTE


def read_file(path: Path, most_bytes: int = MOST_TOML) -> bytes:
    """A whole file of settings, or of another small kind."""
    try:
        with path.open("rb") as stream:
            data = stream.read(most_bytes + 1)
    except OSError as error:
        raise BurnishError(
            f"cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error
    if len(data) > most_bytes:
        raise BurnishError(
            f"{path} is over the limit of {most_bytes // MEGABYTE} MB. "
            "Check that it is the right file, and shorten it."
        )
    return data


def read_lines(stream: IO[bytes], name: str, most_bytes: int = MOST_LINE) -> Iterator[bytes]:
    """The lines of a JSON Lines file, with their ends. The limit is on each line."""
    for number, line in enumerate(iter(partial(stream.readline, most_bytes + 1), b""), 1):
        if len(line) > most_bytes:
            raise BurnishError(
                f"{name}, line {number} is over the limit of {most_bytes // MEGABYTE} MB. "
                "Write one JSON object a line."
            )
        yield line
