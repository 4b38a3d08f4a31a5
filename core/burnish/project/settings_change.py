"""The settings files in which a change edits what is reported, and not just a version number."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from burnish.errors import BurnishError
from burnish.project.git import STAGED, ChangedFile, blobs_of
from burnish.project.indexing import Reader
from burnish.project.paths import absolute
from burnish.project.revision import blob_readers, disk_readers
from burnish.project.ruff_ignores import RUFF_FILES, parse_ruff_file
from burnish.project.settings import OWN_FILE, parse_settings
from burnish.reading import read_file

_NAMES = (OWN_FILE, *RUFF_FILES)


def edited_settings(top: Path, changes: Iterable[ChangedFile]) -> list[str]:
    """Their paths from the repository's top. Such an edit can silence as a comment can."""
    changes = list(changes)
    earlier = {it.before: it.blob for it in changes if it.before}
    names = sorted({*earlier, *(it.now for it in changes if it.now)})
    tomls = [name for name in names if name.endswith(".toml")]
    is_plain = all(map(_is_settings, tomls))
    shared = set() if is_plain else _extended_files(top, tomls)
    files = [name for name in tomls if _is_settings(name) or top / name in shared]
    before = blob_readers(top, {name: earlier[name] for name in files if name in earlier})
    return [
        name
        for name, read in disk_readers(top, files).items()
        if _terms(top / name, before.get(name)) != _terms(top / name, read)
    ]


def _is_settings(name: str) -> bool:
    return PurePosixPath(name).name in _NAMES


def _extended_files(top: Path, changed: list[str]) -> set[Path]:
    """The settings files, and those of any name that they extend."""
    pending = [top / name for name in (*blobs_of(top, STAGED), *changed) if _is_settings(name)]
    found: set[Path] = set()
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += _parents(file)
    return found


def _parents(file: Path) -> Iterator[Path]:
    with suppress(BurnishError, ValueError):
        data = read_file(file)
        if (ruff := parse_ruff_file(file, data)) and ruff.extend:
            yield absolute(file.parent / ruff.extend)
        if (own := parse_settings(file, data)) and own.extend:
            yield own.extend


def _terms(file: Path, read: Reader | None) -> list[object]:
    terms: list[object] = []
    with suppress(BurnishError):
        data = read() if read else b""
        if file.name != OWN_FILE and (ruff := parse_ruff_file(file, data)):
            terms += [ruff.extend, ruff.ignore, ruff.per_file, ruff.extend_per_file]
        if data and (own := parse_settings(file, data)):
            layers = [(it.tuning, it.paths and it.paths.lines) for it in own.layers]
            terms += [own.extend, own.exclude.lines, own.fail_under, layers]
    return list(filter(None, terms))
