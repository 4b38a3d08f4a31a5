"""Which records' paths a user means by naming some files and folders."""

import os
from collections.abc import Sequence
from pathlib import Path


class NamedPaths:
    """An imported record may have a relative path, and nothing says from where it counts.

    It is tried from the working folder, and from the top of the repository that a named path is in.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._places = {form for path in paths for form in _forms(path)}
        self._roots = [(place, root) for place in self._places for root in _roots_for(place)]

    def hold(self, path: Path) -> bool:
        """Whether a record's path is one of them, or lies in one."""
        if not path.is_absolute():  # it may have been imported from Windows
            path = Path(str(path).replace("\\", "/"))
        if path.is_absolute():
            return any(form.is_relative_to(it) for form in _forms(path) for it in self._places)
        return any(_holds_from(root, place, path) for place, root in self._roots)


def _roots_for(place: Path) -> set[Path]:
    tops = (folder for folder in (place, *place.parents) if os.path.lexists(folder / ".git"))
    return {Path.cwd(), next(tops, Path.cwd())}


def _holds_from(root: Path, place: Path, name: Path) -> bool:
    # Any name lies in the root, and `forget .` must not erase the records of other projects.
    proves_nothing = root.is_relative_to(place)
    return any(
        file.is_relative_to(place) and (not proves_nothing or os.path.lexists(file))
        for file in _forms(root / name)
    )


def _forms(path: Path) -> set[Path]:
    """A path as an editor may have named it: with its links, and without."""
    if "\0" in str(path):
        return set()
    return {Path(os.path.normpath(path.absolute())), Path(os.path.realpath(path))}
