"""The files of each repository that `--since` was asked about."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.project import git
from burnish.project.discovery import would_be_found
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.span import Since


@dataclass(frozen=True)
class ChangeScope:
    """What was asked of one repository. Names are paths from its top; a folder's ends in `/`.

    `named` has the files that were found on disk, each spelled as the user would.
    """

    top: Path
    named: dict[str, Path]
    folders: tuple[str, ...]
    is_found: Callable[[str], bool]
    by_pre_commit: bool

    def has(self, name: str) -> bool:
        """Whether a change to this file is to be reported."""
        return name in self.named or (name.startswith(self.folders) and self.is_found(name))

    def counts(self, name: str) -> bool:
        """pre-commit names only changed files, whose change can add a finding to any other."""
        return self.has(name) or (self.by_pre_commit and self.is_found(name))

    def spelled(self, name: str) -> str:
        """As a report gives it."""
        if name in self.named:
            return self.named[name].as_posix()
        file, here = self.top / name, Path.cwd()
        return (Path(os.path.relpath(file)) if here.is_relative_to(self.top) else file).as_posix()


def scopes_of(paths: Sequence[Path], files: Sequence[Path], since: Since) -> Iterator[ChangeScope]:
    """`files` are those that were found under `paths`."""
    real = {_real(file): file for file in files if _is_within(since, file)}
    folders = {path.resolve() for path in paths if path.is_dir()}
    for top in _repositories(folders | {_real(it).parent for it in filter(is_regular_file, paths)}):
        named = {_name(top, path): it for path, it in real.items() if path.is_relative_to(top)}
        ways = (f"{_name(top, it)}/".removeprefix("./") for it in folders if it.is_relative_to(top))
        yield ChangeScope(top, named, tuple(ways), _finder(top, since), since.by_pre_commit)


def _repositories(folders: set[Path]) -> list[Path]:
    """Git is asked once for each, and not once for each of a hook's many folders."""
    marked = {
        next((it for it in (folder, *folder.parents) if is_present(it / ".git")), folder)
        for folder in folders
    }
    return sorted({git.repository_of(folder, "--since") for folder in marked})


def _real(path: Path) -> Path:
    """The path as git spells it: through linked folders, but not through a linked file."""
    return Path(os.path.realpath(absolute(path).parent), path.name)


def _finder(top: Path, since: Since) -> Callable[[str], bool]:
    is_found = would_be_found(top)
    return lambda name: is_found(name) and _is_within(since, top / name)


def _is_within(since: Since, file: Path) -> bool:
    return since.within is None or Path(os.path.realpath(file)).is_relative_to(since.within)


def _name(top: Path, path: Path) -> str:
    return path.relative_to(top).as_posix()
