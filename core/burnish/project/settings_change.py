"""The settings files in which a change edits what is reported, and not just a version number."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from burnish.errors import BurnishError
from burnish.project.git import ChangedFile
from burnish.project.indexing import Reader
from burnish.project.revision import blob_readers, disk_readers
from burnish.project.ruff_ignores import RUFF_FILES, parse_ruff_file
from burnish.project.settings import OWN_FILE, PYPROJECT, parse_settings


def edited_settings(top: Path, changes: Iterable[ChangedFile]) -> list[str]:
    """Their paths from the repository's top. Such an edit can silence as a comment can."""
    named = {change.now or change.before or "": change for change in changes}
    files = [name for name in named if PurePosixPath(name).name in (OWN_FILE, *RUFF_FILES)]
    earlier = blob_readers(top, {name: named[name].blob for name in files if named[name].before})
    return [
        name
        for name, read in disk_readers(top, files).items()
        if _terms(top / name, earlier.get(name)) != _terms(top / name, read)
    ]


def _terms(file: Path, read: Reader | None) -> list[object]:
    terms: list[object] = []
    with suppress(BurnishError):
        data = read() if read else b""
        if file.name != OWN_FILE and (ruff := parse_ruff_file(file, data)):
            terms += [ruff.extend, ruff.ignore, ruff.per_file, ruff.extend_per_file]
        if data and file.name in (OWN_FILE, PYPROJECT) and (own := parse_settings(file, data)):
            layers = [(it.tuning, it.paths and it.paths.lines) for it in own.layers]
            terms += [own.extend, own.exclude.lines, own.fail_under, layers]
    return list(filter(None, terms))
