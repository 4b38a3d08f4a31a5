"""Replacing a file of Burnish's own, so that a reader or a crash sees the old or the new, whole."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PAUSES_FOR_READERS = (0.01, 0.05, 0.2, 0.5)


@contextmanager
def replacing(path: Path, *, alone: bool = False) -> Iterator[Path]:
    """A draft to write, which takes the file's place, for its owner only, if the block ends well.

    A writer that is `alone` always has the same draft, and so reuses one that a kill left behind.
    """
    draft = path.with_name(f".{path.name}.{'draft' if alone else secrets.token_hex(4)}")
    try:
        draft.touch(0o600)
        yield draft
        flush_to_disk(draft)
        _replace(path, draft)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    """Replace a file with some text."""
    try:
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
    except OSError as error:
        # It names the draft or, on a full disk, no file at all.
        raise OSError(error.errno, error.strerror, str(path)) from error


def flush_to_disk(path: Path) -> None:
    """Wait until a file's content would outlast a power cut."""
    # Windows flushes only a file that is open for writing.
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _replace(path: Path, draft: Path) -> None:
    """Windows refuses for as long as another process is reading the old file."""
    for pause in _PAUSES_FOR_READERS:
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    draft.replace(path)
