"""The project that a file belongs to, and the files that its index is made from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from burnish.project.discovery import files_in
from burnish.project.paths import absolute, is_present, way_from

MODULE_SUFFIXES = (".py", ".pyw")
_MARKS = ("pyproject.toml", "setup.py", "burnish.toml")


@dataclass(frozen=True)
class Project:
    """In a folder that nothing marks or names, only the files and `packages_only` count.

    It `is_listed` if a run has a job for each of its files, and so need not look for them again.
    """

    root: Path
    packages_only: bool = False
    is_listed: bool = field(default=False, compare=False)

    def name_of(self, file: Path) -> str:
        """A file's path in the index."""
        return way_from(self.root, file) or file.name

    def modules(self) -> dict[str, Path]:
        """Its Python files on disk, less those that git or the settings leave out."""
        found = (
            it
            for top in (self._tops() if self.packages_only else [self.root])
            for it in files_in(top)
        )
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
    home = _home()
    above = [it for it in (start, *start.parents)[:-1] if it != home]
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
