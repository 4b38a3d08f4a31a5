"""Which file an import means, from the project's layout alone."""

import sys
from collections.abc import Mapping
from functools import cached_property
from posixpath import basename, dirname, join

from burnish.index.summary import IndexedModule

INIT = "__init__.py"


def stem_of(path: str) -> str:
    """A module's path without its ending. That of a package is its folder."""
    return dirname(path) if basename(path) == INIT else path.rpartition(".")[0]


class Layout:
    """A module or a package goes by its stem. The project's own folder is ""."""

    def __init__(self, modules: Mapping[str, IndexedModule]) -> None:
        self._modules = modules
        # A package hides a module of the same name.
        ordered = sorted(modules, key=lambda path: basename(path) == INIT)
        self.files = {stem_of(path): path for path in ordered}
        self.folders = {above for path in modules for above in _folders_above(path)}

    def child(self, package: str, name: str) -> str | None:
        stem = join(package, name)
        return stem if stem in self.files or stem in self.folders else None

    def top_level(self, name: str, importer: str) -> str | None:
        """What `import name` finds: the nearest above the importer, or the only such package."""
        if name in sys.stdlib_module_names:
            return None
        found = self._importable.get(name, {})
        for folder in _folders_above(importer):
            if folder in found:
                return found[folder]
        packages = [stem for stem in found.values() if join(stem, INIT) in self._modules]
        return packages[0] if len(packages) == 1 else None

    @cached_property
    def _importable(self) -> dict[str, dict[str, str]]:
        """By name, then by the folder on the import path: one that lies in no package."""
        packages = {stem for stem in self.folders if stem and self._is_package(stem)}
        found: dict[str, dict[str, str]] = {}
        for stem in self.folders | self.files.keys():
            if stem and packages.isdisjoint(_folders_above(stem)):
                found.setdefault(basename(stem), {})[dirname(stem)] = stem
        return found

    def _is_package(self, folder: str) -> bool:
        """A folder without an `__init__.py` is one too, if something is imported through it."""
        if join(folder, INIT) in self._modules:
            return basename(folder) != "src"
        return any(self.child(folder, it) for it in self._imported.get(basename(folder), ()))

    @cached_property
    def _imported(self) -> dict[str, set[str]]:
        """The second parts of the project's imports, by their first."""
        found: dict[str, set[str]] = {}
        for dotted in {name for module in self._modules.values() for name in module.imports}:
            first, *rest = dotted.split(".")
            found.setdefault(first, set()).update(part for part in rest[:1] if part != first)
        return found


def _folders_above(path: str) -> list[str]:
    """The nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts) - 1, -1, -1)]
