"""Finds a project's lock and requirements files, and reads each with the right reader."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath

from burnish.audit.dependency import Manifest
from burnish.audit.locks import read_pipfile_lock, read_toml_lock
from burnish.audit.requirements import read_requirements
from burnish.errors import BurnishError
from burnish.project.discovery import files_under
from burnish.project.paths import absolute, is_directory, is_regular_file
from burnish.prompt.context import with_lf
from burnish.reading import MEGABYTE, read_file

MAX_MANIFEST = 32 * MEGABYTE

_TOML_LOCK = re.compile(r"(?:uv|poetry|pdm)\.lock|pylock\.(?:.+\.)?toml|.+\.py\.lock", re.I)
_REQUIREMENTS = re.compile(
    r"(?:.*[-_.])?(?:requirements?|constraints)(?:[-_.].*)?\.(?:txt|in|lock|pip)", re.IGNORECASE
)
_OTHER_FILES = (".toml", ".py", ".cfg", ".json", ".yml", ".yaml")


def is_manifest(path: PurePath) -> bool:
    """Whether a file is named as lock and requirements files are."""
    if "requirements" in path.parts[-3:-1] and path.suffix in (".txt", ".in", ".pip"):
        return True
    names = (_TOML_LOCK, _REQUIREMENTS)
    return path.name.lower() == "pipfile.lock" or any(it.fullmatch(path.name) for it in names)


def parse_manifest(text: str, path: PurePath) -> Manifest:
    """A file that is malformed as a whole has one error, on its first line."""
    reader: Callable[[str], Manifest] = read_requirements
    if path.name.lower() == "pipfile.lock":
        reader = read_pipfile_lock
    elif _TOML_LOCK.fullmatch(path.name):
        reader = read_toml_lock
    elif path.suffix in _OTHER_FILES or path.name == "Pipfile":
        return _failed("this is no lock or requirements file. Lock the project, and name that.")
    try:
        return reader(with_lf(text))
    except (ValueError, RecursionError) as error:
        return _failed(f"this is no valid lock file: {error}. Write it again with its tool.")


def read_manifests(paths: Iterable[Path]) -> Iterator[tuple[Path, Manifest]]:
    """The files named, those in the folders named, and those that they include; each once."""
    pending = [it for path in paths for it in _manifests_at(path)][::-1]
    seen = set()
    while pending:
        path = pending.pop()
        if path.resolve() in seen:
            continue
        seen.add(path.resolve())
        manifest = _read(path)
        for line, name in manifest.includes:
            if is_regular_file(included := path.parent / name):
                pending.append(_tidy(included))
            else:
                manifest.errors.append((line, f"there is no file {name}. Correct the path."))
        yield path, manifest


def _manifests_at(path: Path) -> list[Path]:
    if is_directory(path):
        return files_under(path, is_manifest)
    if not is_regular_file(path):
        raise BurnishError(f"there is no file or folder {path}. Check the path.")
    return [path]


def _tidy(path: Path) -> Path:
    whole, here = absolute(path), Path.cwd()
    is_near = whole.is_relative_to(here) and not path.is_absolute()
    return whole.relative_to(here) if is_near else whole


def _read(path: Path) -> Manifest:
    try:
        data = read_file(path, MAX_MANIFEST)
    except BurnishError as error:
        return _failed(str(error))
    # `pip freeze > requirements.txt` writes UTF-16 in Windows PowerShell.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return parse_manifest(data.decode("utf-16" if is_wide else "utf-8-sig", "replace"), path)


def _failed(cause: str) -> Manifest:
    return Manifest(errors=[(1, cause)])
