"""The bytes of a file, within the limits on size."""

import stat
from dataclasses import dataclass
from pathlib import Path, PurePath

from burnish.errors import BurnishError
from burnish.project.roots import Project
from burnish.quality.model.options import Options
from burnish.reading import MAX_CODE, MEGABYTE

MAX_NOTEBOOK = 100 * MEGABYTE


@dataclass(frozen=True)
class Content:
    """What a file's result depends on. `name` is its path within its project.

    For `--fix`, `unused` has those of its imported names that no other file uses. `place` is
    the project whose index it is scored with, and its path in that index.
    """

    name: str
    data: bytes
    options: Options
    unused: frozenset[str] = frozenset()
    place: tuple[Project, str] | None = None


def is_notebook(path: PurePath) -> bool:
    """Whether a file is read as a Jupyter notebook."""
    return path.suffix == ".ipynb"


def size_limit(path: PurePath) -> int:
    """The most bytes that a file may have. A notebook's outputs are not code."""
    return MAX_NOTEBOOK if is_notebook(path) else MAX_CODE


def check_size(size: int, limit: int, subject: str = "it") -> None:
    """Raise BurnishError past the limit."""
    if size > limit:
        raise BurnishError(
            f"{subject} is over the limit of {limit // MEGABYTE} MB. "
            "Split it, or list it under `exclude` in the settings."
        )


def read_bytes(path: Path) -> bytes:
    """A regular file's content. Raises BurnishError with a cause that does not name the file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
            raise BurnishError("not a regular file. Pipe a stream to `burnish score -`.")
        check_size(status.st_size, size_limit(path))
        return path.read_bytes()
    except OSError as error:
        raise BurnishError(
            f"cannot be read: {error.strerror}. Check the path and its permissions."
        ) from error
