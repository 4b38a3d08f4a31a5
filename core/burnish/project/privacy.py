"""Whether a file may be recorded, or shown to the model as context for another."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePath

from burnish.errors import BurnishError
from burnish.project.discovery import is_ignored
from burnish.project.paths import absolute, is_directory, is_present
from burnish.project.patterns import Patterns, user_patterns
from burnish.project.settings import settings_in
from burnish.system.git import git_folders, run_git

_MAX_LINKS = 40
# A setting may come from a file that another includes, and no such file is watched.
_SECONDS_TO_TRUST = 10


@dataclass(frozen=True)
class Exclusions:
    """`globs` are the editor's setting `suggestions.exclude`, for the workspace's `roots`."""

    globs: tuple[str, ...] = ()
    roots: Sequence[Path] = ()

    def cover(self, path: PurePath) -> bool:
        """Whether the user wants no suggestions in this file, or in one that it links to."""
        is_file = isinstance(path, Path) and path.is_absolute() and self.globs
        return any(map(self._name, _names_of(Path(path)) if is_file else [path]))

    def _name(self, path: PurePath) -> bool:
        inside = [(root, each) for root, each in self.by_root.items() if path.is_relative_to(root)]
        whole = [(PurePath(path.anchor), user_patterns(self.globs, Path(path.anchor)))]
        return any(each.cover(path.relative_to(root)) for root, each in inside or whole)

    @cached_property
    def by_root(self) -> dict[Path, Patterns]:
        """The patterns for each root, also under its real name."""
        listed = {root: user_patterns(self.globs, root) for root in self.roots}
        return {root.resolve(): patterns for root, patterns in listed.items()} | listed


def may_record(path: Path | None, exclusions: Exclusions) -> bool:
    """No, if git, the project or the editor leaves out the file under any of its names.

    A buffer with no file may be recorded. The answer is that of the files as they are now.
    """
    if path is None:
        return True
    try:
        return not exclusions.cover(path) and not any(map(_is_left_out, _names_of(path)))
    except BurnishError:
        return False  # The settings that might exclude it cannot be read.


def _names_of(path: Path) -> list[Path]:
    """The path, and each that it turns into as one link after another is followed."""
    names = [absolute(path)]
    with suppress(OSError, ValueError):
        while len(names) < _MAX_LINKS and (link := _first_link(names[-1])):
            names.append(absolute(link.parent / link.readlink() / names[-1].relative_to(link)))
        names.append(Path(os.path.realpath(path)))
    return list(dict.fromkeys(names))


def _first_link(path: Path) -> Path | None:
    return next((part for part in (*reversed(path.parents), path) if part.is_symlink()), None)


def _is_left_out(path: Path) -> bool:
    # Git knows nothing of what lies beyond a link, only of the link.
    entry = _first_link(path) or path
    top = next((folder for folder in entry.parents if is_present(folder / ".git")), None)
    by_git = top and _git_ignores(top, entry, tuple(_versions(top, entry)))
    # For the score, nearer settings replace the others. Here each exclusion holds.
    above = filter(None, map(settings_in, path.parents))
    is_excluded = any(it.exclude.cover(path.relative_to(it.folder)) for it in above)
    return bool(by_git) or is_excluded or is_ignored(path, by_gitignore=by_git is None)


@lru_cache(maxsize=1024)
def _git_ignores(top: Path, path: Path, _versions: object) -> bool | None:
    """None if git cannot say, as where it is missing or distrusts the folder's owner."""
    name = os.fsencode(f"./{path.relative_to(top).as_posix()}")
    try:
        return bool(run_git(top, "check-ignore", "-z", "--stdin", feed=name + b"\0", success=1))
    except BurnishError:
        return None


def _versions(top: Path, path: Path) -> Iterator[object]:
    """All that git's answer depends on. Asking again takes a hundred times as long as this."""
    own, shared = git_folders(top)
    user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    chosen = Path(os.environ.get("GIT_CONFIG_GLOBAL") or Path.home() / ".gitconfig")
    settings = (*map(_version, (chosen, user / "config", shared / "config")), _period())
    folders = (folder for folder in path.parents if folder.is_relative_to(top))
    lists = [_global_list(top, settings) or user / "ignore", shared / "info" / "exclude"]
    yield from settings
    yield from map(_version, [own / "index", *lists, *(it / ".gitignore" for it in folders)])
    yield is_directory(path)


@lru_cache(maxsize=16)
def _global_list(top: Path, _versions: object) -> Path | None:
    with suppress(BurnishError):
        named = run_git(top, "config", "-z", "--path", "core.excludesFile")
        return top / os.fsdecode(named.rstrip(b"\0"))
    return None


def _period() -> int:
    return int(time.monotonic() // _SECONDS_TO_TRUST)


def _version(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return file
    return status.st_ino, status.st_size, status.st_mtime_ns
