"""The folder that holds all of Burnish's state."""

import os
import time
from pathlib import Path

from platformdirs import user_data_path

from burnish.errors import BurnishError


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


def set_aside(path: Path) -> Path:
    """Give a damaged file a name under which nothing uses it, and return that."""
    return path.rename(f"{path}.damaged-{time.time_ns()}")
