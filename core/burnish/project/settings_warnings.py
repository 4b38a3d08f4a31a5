"""Settings that are valid, and yet do not do what their writer is likely to think."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from burnish.project.paths import is_present, is_regular_file
from burnish.project.settings import PYPROJECT, Settings, settings_for
from burnish.reading import read_file


def warnings_about(settings: Settings) -> Iterator[str]:
    """A sentence or two for each."""
    file = settings.file
    if file is None:
        return
    for line in settings.exclude.malformed:
        yield f"{file}: `{line}` in `exclude` matches nothing. Write it as in .gitignore."
    other = settings.folder / PYPROJECT
    if other not in (file, settings.extend) and _has_table(other):
        yield f"[tool.burnish] in {other} is not read, as {file} is. Keep one of them."
    if settings.extend is None and not is_present(settings.folder / ".git"):
        yield from _dropped(settings, settings_for(settings.folder.parent))


def _has_table(file: Path) -> bool:
    return is_regular_file(file) and bool(re.search(rb"(?m)^\[+tool\.burnish\b", read_file(file)))


def _dropped(own: Settings, parent: Settings) -> Iterator[str]:
    lost = {
        "`exclude`": set(parent.exclude.lines) - set(own.exclude.lines),
        "`fail-under`": parent.fail_under and own.fail_under is None,
        "`thresholds`": _thresholds(parent) - _thresholds(own),
    }
    if parent.file and (keys := [key for key, is_lost in lost.items() if is_lost]):
        way = Path(os.path.relpath(parent.file, own.folder)).as_posix()
        yield (
            f"{own.file} drops {' and '.join(keys)} of {parent.file}. To keep them, add "
            f'extend = "{way}"; if that is meant, add extend = false.'
        )


def _thresholds(settings: Settings) -> set[str]:
    general = (layer for layer in settings.layers if layer.paths is None)
    return {name for layer in general for name, _ in layer.tuning.thresholds}
