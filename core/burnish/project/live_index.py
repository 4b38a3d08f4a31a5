"""A project's index that follows its files, and the open buffers that stand in for them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from burnish.errors import BurnishError
from burnish.index.packing import unpack_module
from burnish.index.project import Index
from burnish.index.summary import UNREAD, IndexedModule
from burnish.project.batches import Effort
from burnish.project.cache import open_cache
from burnish.project.content import read_bytes
from burnish.project.discovery import is_ignored
from burnish.project.indexing import packed_modules
from burnish.project.paths import is_present
from burnish.project.roots import MODULE_SUFFIXES, Project
from burnish.quality.linter.summarising import index_text
from burnish.quality.model.naming import is_test_file


class LiveIndex:
    """One thread updates it. Any may read `index`, which is empty until the first update."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.index = Index({})
        self._listed: int | None = None
        self._on_disk: dict[str, tuple[object, IndexedModule]] = {}
        self._open: dict[str, tuple[str, IndexedModule]] = {}

    def update(self, buffers: Mapping[Path, str], changes: int) -> Index:
        """`changes` goes up when the disk may have changed. An equal index is kept."""
        if changes != self._listed:
            self._listed = changes
            with suppress(BurnishError):  # Bad settings are reported with the files' own scores.
                self._read_disk()
        self._read_buffers(buffers)
        modules = {name: module for name, (_, module) in (self._on_disk | self._open).items()}
        if modules != self.index.modules:
            self.index = Index(modules)
        return self.index

    def _read_disk(self) -> None:
        files = self.project.modules()
        stamps = {name: _stamp(file) for name, file in files.items()}
        known = {name: it for name, it in self._on_disk.items() if it[0] == stamps.get(name, False)}
        readers = {name: partial(read_bytes, files[name]) for name in files if name not in known}
        if readers:
            with open_cache() as cache:
                # The editor's own work needs the other cores.
                packed = packed_modules(readers, Effort(processes=1), cache)
            known |= {name: (stamps[name], unpack_module(data)) for name, data in packed.items()}
        self._on_disk = known

    def _read_buffers(self, buffers: Mapping[Path, str]) -> None:
        earlier, self._open = self._open, {}
        for path, text in buffers.items():
            if not path.is_relative_to(self.project.root) or path.suffix not in MODULE_SUFFIXES:
                continue
            name = self.project.name_of(path)
            if name not in self._on_disk and not self._would_count(path):
                continue
            if name in earlier and earlier[name][0] == text:
                self._open[name] = earlier[name]
            else:
                self._open[name] = (text, UNREAD if is_test_file(name) else index_text(text))

    def _would_count(self, path: Path) -> bool:
        """Whether a buffer with no file would be in the index, once it is saved."""
        with suppress(BurnishError):
            return not is_present(path) and not is_ignored(path)
        return False


def _stamp(file: Path) -> object:
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return None
