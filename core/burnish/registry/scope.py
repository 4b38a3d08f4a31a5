"""The name of a project, as the registry, the trainer and the server must all spell it."""

import os
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

NO_PROJECT = ""
# So long can it take for `git init`, or a new pyproject.toml, to be noticed.
_REMEMBERED_SECONDS = 60


def project_key(path: str) -> str:
    """The root of a file's project, or "" if it is in none on this machine.

    Links are followed, and the linked worktrees of a repository count as its main one.
    """
    if not Path(path).is_absolute():
        return NO_PROJECT
    from burnish.project.roots import project_of  # slow to import, for those that only list

    try:
        folder = _real(Path(path)).parent
        project = project_of(folder)
        if project.packages_only and not folder.is_dir():
            return NO_PROJECT
        return os.path.normcase(os.path.realpath(_main_worktree(project.root)))
    except (OSError, ValueError):
        return NO_PROJECT


def folder_key(folder: Path) -> str:
    """The `project_key` of the files in a folder."""
    return project_key(str(folder.absolute() / "file.py"))


def recent_project_key(path: str) -> str:
    """`project_key` for each key that is typed: it seldom looks at the disk."""
    return _remembered(path, time.monotonic() // _REMEMBERED_SECONDS)


def projects_in_words(projects: Iterable[str]) -> str:
    """Keys as they follow "in"."""
    return ", ".join(project or "files of no project" for project in projects)


@lru_cache(maxsize=256)
def _remembered(path: str, _period: float) -> str:
    return project_key(path)


def _real(path: Path) -> Path:
    """With no links but the home folder's own, by which `project_of` knows that folder."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises where there is none
    real, real_home = (Path(os.path.realpath(it)) for it in (path, home))
    return home / real.relative_to(real_home) if real_home in real.parents else real


def _main_worktree(root: Path) -> Path:
    """Only a linked worktree has a `.git` file that leads to a `commondir`."""
    try:
        own = root / _line_of(root / ".git").removeprefix("gitdir: ")
        common = Path(os.path.realpath(own / _line_of(own / "commondir")))
    except (OSError, ValueError):
        return root
    return common.parent if common.name == ".git" else common


def _line_of(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")
