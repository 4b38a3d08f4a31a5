"""The folder that holds all of Burnish's state, and how a file in it is replaced."""

import os
import tempfile
import time
from pathlib import Path

from platformdirs import user_data_path

from burnish.errors import BurnishError

_PAUSES_FOR_READERS = (0.01, 0.05, 0.2, 0.5)


def home_folder(*parts: str) -> Path:
    """The home folder, or a folder inside it. Made on first use, for its owner only."""
    chosen = os.environ.get("BURNISH_HOME")
    folder = Path(chosen).expanduser().absolute() if chosen else user_data_path("burnish", False)
    try:
        for part in ("", *parts):
            folder /= part
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BurnishError(
            f"cannot make the folder {folder}: {error.strerror}. "
            "Set BURNISH_HOME to a folder that you can write to."
        ) from error
    return folder


def write_atomically(path: Path, text: str) -> None:
    """Replace a file with owner-only text. A reader, or a crash, sees the old or the new, whole."""
    try:
        _write_beside(path, text)
    except OSError as error:
        # It names the draft or, on a full disk, no file at all.
        raise OSError(error.errno, error.strerror, str(path)) from error


def flush_to_disk(path: Path) -> None:
    """Wait until a file's content would outlast a power cut."""
    # Windows flushes only a file that is open for writing.
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def set_aside(path: Path) -> Path:
    """Give a damaged file a name under which nothing uses it, and return that."""
    return path.rename(f"{path}.damaged-{time.time_ns()}")


def _write_beside(path: Path, text: str) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        _replace(path, draft)
    finally:
        draft.unlink(missing_ok=True)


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
