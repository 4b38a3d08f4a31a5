"""Running git so that it only reads: a repository's settings can name any program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from burnish.errors import BurnishError

_TIMEOUT_SECONDS = 120
_HARMLESS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}")
# A partial clone would fetch what it lacks, with the commands that its remote names.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git sets these for a hook. With them, any folder would count as the top of the work tree.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def run_git(
    folder: Path, *arguments: str, feed: bytes = b"", success: int = 0, hooks_index: bool = False
) -> bytes:
    """Git's output. Raises BurnishError, with git's own words, for a status above `success`.

    With `hooks_index` it reads the index that `git commit -a` has made for its hook, if any.
    """
    program = _program()
    if program is None:
        raise BurnishError("git is not on the PATH. Install it and try again.")
    settings = (part for setting in _HARMLESS for part in ("-c", setting))
    unset = set(_SET_FOR_HOOKS) - ({"GIT_INDEX_FILE"} if hooks_index else set())
    variables = {name: value for name, value in os.environ.items() if name not in unset}
    try:
        done = subprocess.run(
            [program, "--no-optional-locks", *settings, "-C", str(folder), *arguments],
            input=feed,
            capture_output=True,
            env=variables | _NO_FETCHING,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise BurnishError(f"git did not run: {error}") from error
    if not 0 <= done.returncode <= success:
        raise BurnishError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def git_fields(folder: Path, *arguments: str, hooks_index: bool = False) -> list[str]:
    """The names and other fields that git prints with `-z`."""
    output = run_git(folder, *arguments, hooks_index=hooks_index)
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def without_filters(folder: Path) -> list[str]:
    """The options that a command needs if it reads files of the work tree."""
    names = git_fields(folder, "config", "-z", "--list", "--name-only")
    drivers = {name.rpartition(".")[0] for name in names if name.startswith("filter.")}
    if odd := next((driver for driver in drivers if "=" in driver), None):
        raise BurnishError(f"git's setting {odd} cannot be turned off. Remove it or rename it.")
    keys = ("clean=", "smudge=", "process=", "required=false")
    return [part for driver in drivers for key in keys for part in ("-c", f"{driver}.{key}")]


def git_folders(top: Path) -> tuple[Path, Path]:
    """A work tree's own folder of git's files, and the one that it shares with other work trees."""
    own = top / ".git"
    if link := text_of(own).removeprefix("gitdir:").strip():
        own = top / link
    return own, own / text_of(own / "commondir").strip()


def text_of(file: Path) -> str:
    """Empty if there is no such file to read, which is how git takes it."""
    try:
        return file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
    except OSError:
        return ""


def _program() -> str | None:
    """Never a `git` in the working folder, which Windows tries first: that is the project's."""
    name = "git.exe" if sys.platform == "win32" else "git"
    folders = (folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute())
    return next(filter(None, (shutil.which(str(folder / name)) for folder in folders)), None)
