"""Questions about paths that have an answer even where one may not look.

The methods of `Path` raise PermissionError there, before Python 3.14.
"""

import os
from pathlib import Path


def absolute(path: Path) -> Path:
    """An absolute path without `..`. Links stay: a file belongs to the project that it shows in."""
    return path if path.is_absolute() and ".." not in path.parts else Path(_absolute_text(path))


def way_from(folder: Path, path: Path) -> str | None:
    """A path from an absolute folder, with `/`. None if it lies elsewhere.

    A run asks this of every file several times, and `relative_to` takes ten times as long.
    """
    whole, start = _absolute_text(path), os.path.join(folder, "")  # noqa: PTH118 - for its last `/`
    is_below = os.path.normcase(whole).startswith(os.path.normcase(start))
    return whole[len(start) :].replace(os.sep, "/") if is_below else None


def _absolute_text(path: Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100 - resolve would follow links


def is_present(path: Path) -> bool:
    """Whether anything can be seen at a path."""
    return os.access(path, os.F_OK)


def is_directory(path: Path) -> bool:
    """Whether a folder, or a link to one, can be seen at a path."""
    return is_present(path) and path.is_dir()


def is_regular_file(path: Path) -> bool:
    """Whether a file can be seen at a path, and not a pipe or a device, whose reading may block."""
    return is_present(path) and path.is_file()
