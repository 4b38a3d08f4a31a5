"""Reads a user's file up to a limit, so that a huge or endless one costs no more than that."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from burnish.errors import BurnishError

MEGABYTE = 1024 * 1024
MAX_TOML = MEGABYTE
MAX_CODE = 2 * MEGABYTE
MAX_LINE = 64 * MEGABYTE


def read_file(path: Path, max_bytes: int = MAX_TOML) -> bytes:
    """A whole file of settings, or of another small kind."""
    try:
        with path.open("rb") as stream:
            data = stream.read(max_bytes + 1)
    except OSError as error:
        raise BurnishError(
            f"cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error
    if len(data) > max_bytes:
        raise BurnishError(
            f"{path} is over the limit of {max_bytes // MEGABYTE} MB. "
            "Check that it is the right file, and shorten it."
        )
    return data


def read_lines(stream: IO[bytes], name: str, max_bytes: int = MAX_LINE) -> Iterator[bytes]:
    """The lines of a JSON Lines file, with their ends. The limit is on each line."""
    for number, line in enumerate(iter(partial(stream.readline, max_bytes + 1), b""), 1):
        if len(line) > max_bytes:
            raise BurnishError(
                f"{name}, line {number} is over the limit of {max_bytes // MEGABYTE} MB. "
                "Write one JSON object a line."
            )
        yield line
