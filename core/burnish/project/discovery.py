"""Finds the Python files under some paths, leaving out what git and the settings leave out."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePath

from burnish.project.paths import absolute, is_directory, is_present
from burnish.project.patterns import Patterns, compile_patterns
from burnish.project.settings import Settings, settings_for, settings_in
from burnish.system.git import git_folders, text_of

SUFFIXES = (".py", ".pyw", ".ipynb")
_FOREIGN_NAMES = frozenset(
    ".git .hg .svn .jj .eggs .ipynb_checkpoints .nox .tox "  # noqa: SIM905 - one name a line is long
    "__pycache__ __pypackages__ node_modules".split()
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# Emacs locks and macOS resource forks take the name of the file that they belong to.
_SHADOW_PREFIXES = (".#", "._")


@dataclass(frozen=True)
class _Scope:
    """A folder, and the patterns in force there: each with the way from its own folder to this."""

    folder: Path
    ignores: tuple[tuple[str, Patterns], ...] = ()
    excludes: tuple[tuple[str, Patterns], ...] = ()
    by_gitignore: bool = True
    by_settings: bool = True

    def hides(self, name: str, is_folder: bool) -> bool:
        if is_folder and is_foreign(self.folder / name):
            return True
        ignored = self.by_gitignore and _selected(self.ignores, name, is_folder)
        return ignored or (self.by_settings and _selected(self.excludes, name, is_folder))

    def enter(self, name: str) -> "_Scope":
        ignores, excludes = (
            tuple((f"{way}{name}/", patterns) for way, patterns in layers)
            for layers in (self.ignores, self.excludes)
        )
        inner = replace(self, folder=self.folder / name, ignores=ignores, excludes=excludes)
        return inner.with_own_patterns()

    def descend(self, folder: Path) -> "_Scope | None":
        """None if a folder on the way is hidden."""
        scope = self
        for name in folder.relative_to(self.folder).parts:
            if scope.hides(name, is_folder=True):
                return None
            scope = scope.enter(name)
        return scope

    def with_own_patterns(self) -> "_Scope":
        ignores, excludes = self.ignores, self.excludes
        if is_present(self.folder / ".git"):
            ignores = _layer(git_folders(self.folder)[1] / "info" / "exclude")
        if settings := settings_in(self.folder):
            excludes = (("", settings.exclude),)
        return replace(
            self, ignores=_layer(self.folder / ".gitignore") + ignores, excludes=excludes
        )


def python_files(paths: Iterable[Path], *, force_exclude: bool = False) -> list[Path]:
    """Each file once, spelled as its argument was, in order of name within a folder.

    A path that is named counts even if it is ignored, unless `force_exclude`. A path that is
    missing and a folder that cannot be listed are returned too: reading them gives the cause.
    Links to folders are followed only where they are named.
    """
    found: dict[str, Path] = {}
    for path in paths:
        for file in files_in(path):
            if force_exclude and is_ignored(file):
                continue
            real = os.path.realpath(file)
            if real not in found or (is_present(file) and found[real].is_symlink()):
                found[real] = file
    return list(found.values())


def files_under(folder: Path, is_wanted: Callable[[PurePath], bool]) -> list[Path]:
    """Files of any kind, less those that git ignores. The settings' `exclude` is about code."""
    whole = absolute(folder)
    scope = _scope_of(whole) or _Scope(whole).with_own_patterns()
    return list(_walk(folder, replace(scope, by_settings=False), is_wanted))


def would_be_found(folder: Path) -> Callable[[str], bool]:
    """A test of whether a search of a folder would take a path from there, if the file existed."""

    @cache
    def scope_at(way: str) -> _Scope | None:
        if not way:
            return _scope_of(folder) or _Scope(folder).with_own_patterns()
        scope = scope_at(way.rpartition("/")[0])
        return scope and scope.descend(folder / way)

    @cache
    def is_found(path: str) -> bool:
        way, _, name = path.rpartition("/")
        scope = scope_at(way) if _is_python(PurePath(name)) else None
        return scope is not None and not scope.hides(name, is_folder=False)

    return is_found


def is_ignored(path: Path, *, by_gitignore: bool = True) -> bool:
    """Whether `.gitignore` or the settings leave a path out, or it is in a virtual environment."""
    whole = absolute(path)
    scope = _scope_of(whole.parent, by_gitignore)
    return scope is None or scope.hides(whole.name, is_directory(whole))


def is_excluded(path: Path, roots: Iterable[Path]) -> bool:
    """Whether the settings keep a search of these folders from a file. Git has no say in this."""
    whole = absolute(path)
    around = [root for root in map(absolute, roots) if root in whole.parents]
    if not around:
        return is_ignored(whole, by_gitignore=False)
    return all(_is_hidden_from(root, whole) for root in around)


def _is_hidden_from(root: Path, file: Path) -> bool:
    scope = _scope_of(root, False) or _Scope(root, by_gitignore=False).with_own_patterns()
    inner = scope.descend(file.parent)
    return inner is None or inner.hides(file.name, is_directory(file))


def with_settings(files: Iterable[Path]) -> Iterator[tuple[Path, Settings]]:
    """Each file with its settings, which are read once a folder."""
    known: dict[Path, Settings] = {}
    for file in files:
        if file.parent not in known:
            known[file.parent] = settings_for(file.parent)
        yield file, known[file.parent]


def files_in(named: Path) -> list[Path]:
    """A file itself, or the Python files below a folder."""
    if not is_directory(named):
        return [named]
    folder = absolute(named)
    scope = _scope_of(folder) or _Scope(folder).with_own_patterns()
    files = list(_walk(named, scope))
    # `build/*`, or a `*` in the folder's own .gitignore, ignores a folder without matching it.
    if not files and scope.hides("any module.py", is_folder=False):
        files = list(_walk(named, replace(scope, ignores=(), excludes=())))
    return files


def _scope_of(folder: Path, by_gitignore: bool = True) -> _Scope | None:
    """None if the folder is hidden. The search for patterns ends at the repository's top."""
    chain = (folder, *folder.parents)
    top = next((above for above in chain if is_present(above / ".git")), chain[-1])
    settings = settings_for(top)
    way = "".join(f"{part}/" for part in top.relative_to(settings.folder).parts)
    scope = _Scope(top, (), ((way, settings.exclude),), by_gitignore).with_own_patterns()
    return scope.descend(folder)


def _is_python(path: PurePath) -> bool:
    return path.name.endswith(SUFFIXES) and not path.name.startswith(_SHADOW_PREFIXES)


def _walk(
    top: Path, top_scope: _Scope, is_wanted: Callable[[PurePath], bool] = _is_python
) -> Iterator[Path]:
    pending = [(top, top_scope)]
    while pending:
        folder, scope = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(filter(None, (_entry(it, is_wanted) for it in listing)))
        except OSError:
            yield folder
            continue
        below = []
        for name, is_folder in entries:
            if scope.hides(name, is_folder):
                continue
            if is_folder:
                below.append((folder / name, scope.enter(name)))
            else:
                yield folder / name
        pending.extend(reversed(below))


def _entry(
    entry: os.DirEntry[str], is_wanted: Callable[[PurePath], bool]
) -> tuple[str, bool] | None:
    """The name of a folder or a wanted file, and whether it is a folder."""
    if entry.is_dir(follow_symlinks=False):
        return entry.name, True
    is_file = is_wanted(Path(entry)) and not (entry.is_symlink() and is_directory(Path(entry)))
    return (entry.name, False) if is_file else None


def is_foreign(folder: Path) -> bool:
    """Whether a folder is a tool's or a virtual environment, and so no part of any project."""
    marked = (is_present(folder / mark) for mark in _ENVIRONMENT_MARKS)
    return folder.name in _FOREIGN_NAMES or any(marked)


def _selected(layers: Iterable[tuple[str, Patterns]], name: str, is_folder: bool) -> bool:
    decisions = (patterns.decide(way + name, is_folder) for way, patterns in layers)
    return next((decision for decision in decisions if decision is not None), False)


def _layer(file: Path) -> tuple[tuple[str, Patterns], ...]:
    text = text_of(file)
    return (("", compile_patterns(text.split("\n"))),) if text else ()
