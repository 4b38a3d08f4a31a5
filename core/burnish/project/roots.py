"""The project that a file belongs to, and the files that its index is made from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from burnish.project.discovery import python_files
from burnish.project.paths import absolute, is_present

MODULE_SUFFIXES = (".py", ".pyw")
_MARKS = ("pyproject.toml", "setup.py", "burnish.toml")


@dataclass(frozen=True)
class Project:
    """In a folder that nothing marks or names, only the files and `packages_only` count."""

    root: Path
    packages_only: bool = False

    def name_of(self, file: Path) -> str:
        """A file's path in the index."""
        return absolute(file).relative_to(self.root).as_posix()

    def modules(self) -> dict[str, Path]:
        """Its Python files on disk, less those that git or the settings leave out."""
        found = python_files(self._tops() if self.packages_only else [self.root])
        return {self.name_of(it): it for it in found if it.name.endswith(MODULE_SUFFIXES)}

    def _tops(self) -> list[Path]:
        with suppress(OSError):
            entries = sorted(self.root.iterdir())
            return [it for it in entries if it.suffix == ".py" or is_present(it / "__init__.py")]
        return []


def project_of(folder: Path, named: Iterable[Path] = ()) -> Project:
    """That of a folder's files: their repository, or else the outermost folder with a project's
    files, or else the outermost that the user `named`. A home folder is too much to be one."""
    start = absolute(folder)
    above = [it for it in (start, *start.parents) if it != it.parent and it != _home()]
    if top := next((it for it in above if is_present(it / ".git")), None):
        return Project(top)
    marked = [it for it in above if any(is_present(it / mark) for mark in _MARKS)]
    while is_present(start / "__init__.py") and start != start.parent:
        start = start.parent
    chosen = set(map(absolute, named))
    around = marked or [it for it in above if it in chosen and start.is_relative_to(it)]
    return Project(around[-1]) if around else Project(start, packages_only=True)


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises where there is none
