"""Whether a piece whose file is not recorded may have come from the paths being forgotten.

All that is known of such a piece is a title, which is a file's name or a path's end. In doubt the
piece goes: that costs a little context, and no record.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from burnish.feedback.named_paths import NamedPaths
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.references import MAX_ENTRIES, entries_under, root_for

_OF_NO_FILE = ("imports", "untitled.py")


class PieceOrigins:
    """`recorded` are the files of all records, some of which may no longer exist."""

    def __init__(self, paths: Sequence[Path], recorded: Iterable[str]) -> None:
        self._named = NamedPaths(paths)
        self._places = [absolute(path) for path in paths]
        self._recorded = [Path(name) for name in recorded]
        self._files = cache(self._list_files)
        self.may_hold = cache(self._may_hold)

    def _may_hold(self, title: str, record_path: str) -> bool:
        if title in _OF_NO_FILE:
            return False
        if any(self._named.hold(it / title) for it in Path(record_path).parents or [Path()]):
            return True
        if not Path(record_path).is_absolute() and not is_present(Path(record_path)):
            return any(self._called(title, place) for place in self._places)
        return self._project_may_hold(title, root_for(Path(record_path), [Path.cwd()]))

    def _project_may_hold(self, title: str, root: Path) -> bool:
        own = self._called(title, root)
        if any(map(self._named.hold, own)):
            return True
        # A folder of the project that is gone, or has lost files, may have held any name.
        folders = [it for it in self._places if it.is_relative_to(root) and not _is_file(it)]
        if any(not own or not is_present(folder) for folder in folders):
            return True
        return not own and any(self._called(title, place) for place in self._places)

    def _called(self, title: str, top: Path) -> list[Path]:
        named = self._files(top).get(Path(title).name, [])
        return [file for file in named if f"/{file.as_posix()}".endswith(f"/{title}")]

    def _list_files(self, top: Path) -> dict[str, list[Path]]:
        on_disk = map(Path, islice(entries_under(top), MAX_ENTRIES))
        files: dict[str, list[Path]] = {}
        for file in (top, *on_disk, *(it for it in self._recorded if it.is_relative_to(top))):
            files.setdefault(file.name, []).append(file)
        return files


def _is_file(path: Path) -> bool:
    return is_regular_file(path) or path.suffix in (".py", ".pyw", ".pyi", ".ipynb")
