"""Which names the files of a project may take from one another.

An import that its own module never reads may be there for other modules. This reads text, not
syntax, so that a notebook, a broken file and an entry point in `pyproject.toml` all count. It
errs toward "used".
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.content import read_bytes
from burnish.project.discovery import is_foreign
from burnish.project.paths import absolute, is_present, is_regular_file

MAX_ENTRIES = 100_000

_SUFFIXES = (".py", ".pyw", ".pyi", ".pyx", ".ipynb", ".toml", ".cfg", ".ini", ".rst", ".md")
_PROJECT_MARKS = (".git", ".hg", "pyproject.toml", "setup.py", "burnish.toml")
_FROM_IMPORT = re.compile(
    r"\bfrom\s+([\w.]+)\s+c?import\b\s*(\((?:#.*|[^()])*+\)|(?:.*\\\r?\n)*+.*)"
)
_ATTRIBUTE = re.compile(r"(?<!\w)(\w*+)(?:[.:]|\s\.\s++|\.\s*\\\s++)(?=(\w+))")
_LOOKED_UP = re.compile(r"(?:attr|getter|\.object|\.multiple)\([^'\"]{0,200}+['\"](\w+)")
_INSPECTED = re.compile(
    r"\b(?:getattr\(\s*[\w.]*?(\w+)\s*,\s*+(?!['\"]\w+['\"]\s*[,)])"
    r"|(?:dir|vars|getmembers|from_object)\(\s*['\"]?[\w.]*?(\w+)['\"]?\s*[,)]|(\w+)\.__dict__)"
)
_ALIAS = re.compile(r"\b(\w++) as (\w+)")
_WORD = re.compile(r"\w+")
_STAR = "*"
# The source of an attribute that has the name of a standard module, as `json` and `time` have.
_SOME_OBJECT = "."
_Reference = tuple[str, str]


def root_for(path: Path, named: Iterable[Path]) -> Path:
    """Where a file's importers may be: its outermost project, and the folders named around it."""
    file = absolute(path)
    package = file.parent
    while is_present(package / "__init__.py") and package != package.parent:
        package = package.parent
    around = [package, *(folder for folder in map(absolute, named) if folder in file.parents)]
    for folder in file.parents:
        if any(is_present(folder / mark) for mark in _PROJECT_MARKS):
            around.append(folder)
        if is_present(folder / ".git"):
            break
    return min(around, key=lambda folder: len(folder.parts))


class References:
    """`unsaved` has the texts of open buffers. Files are read at the first question."""

    def __init__(self, root: Path, unsaved: Iterable[str] = ()) -> None:
        self._root = root
        self._unsaved = list(unsaved)

    def unused(self, path: Path, names: Iterable[str]) -> frozenset[str]:
        """Those of a module's names that no file can take from it, and that name no module."""
        if not (names := frozenset(names)) or self._files is None:
            return frozenset()
        stems = {
            it.parent.name if it.stem == "__init__" else it.stem for it in (path, path.resolve())
        }
        if any((stem, _STAR) in self._references for stem in (*stems, path.stem)):
            return frozenset()
        free = names - self._taken - self._modules
        return frozenset(name for name in free if not self._is_reached(name, stems))

    def _is_reached(self, name: str, stems: set[str]) -> bool:
        """`response.json` takes nothing from a module, unless its file names that module."""
        holders = self._references.get((_SOME_OBJECT, name), ())
        texts = (it if isinstance(it, str) else _text_of(it) for it in holders)
        return any(stem in text for text in texts for stem in stems)

    @cached_property
    def _files(self) -> list[Path] | None:
        """None if there are too many to read."""
        entries = list(islice(entries_under(self._root), MAX_ENTRIES + 1))
        files = [Path(it) for it in entries if it.endswith(_SUFFIXES) or _is_script(Path(it))]
        return None if len(entries) > MAX_ENTRIES else files

    @cached_property
    def _modules(self) -> set[str]:
        code = (file for file in self._files or () if file.suffix.startswith(".py"))
        return {file.parent.name if file.stem == "__init__" else file.stem for file in code}

    @cached_property
    def _references(self) -> dict[_Reference, list[Path | str]]:
        """Each with the files or buffers that have it."""
        found: dict[_Reference, list[Path | str]] = {}
        for holder in (*self._unsaved, *(self._files or ())):
            for reference in _references_of(holder):
                found.setdefault(reference, []).append(holder)
        return found

    @cached_property
    def _taken(self) -> set[str]:
        elsewhere = (sys.stdlib_module_names - self._modules) | {"self", "cls", _SOME_OBJECT}
        return {name for source, name in self._references if source not in elsewhere}


def entries_under(root: Path) -> Iterator[str]:
    """The paths of a project's folders and files, ignored ones too."""
    for folder, below, files in os.walk(root):
        below[:] = [name for name in below if not is_foreign(Path(folder, name))]
        yield folder
        yield from (f"{folder}{os.sep}{name}" for name in files)


def _is_script(path: Path) -> bool:
    if path.suffix or not is_regular_file(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(2) == b"#!"
    return False


def _references_of(holder: Path | str) -> frozenset[_Reference]:
    if isinstance(holder, str):
        return _references_in(holder)
    with suppress(OSError):
        status = holder.stat()
        return _references_on_disk(holder, status.st_mtime_ns, status.st_size)
    return frozenset()


def _text_of(file: Path) -> str:
    with suppress(BurnishError):
        return read_bytes(file).decode(errors="replace")
    return ""


@lru_cache(maxsize=20_000)
def _references_on_disk(file: Path, *_version: int) -> frozenset[_Reference]:
    return _references_in(_text_of(file))


def _inspected_in(text: str) -> set[str]:
    """The modules whose names a text may go through, by their own names and their aliases."""
    inspected = {"".join(names) for names in _INSPECTED.findall(text)}
    aliases = _ALIAS.findall(text) if inspected else ()
    return inspected | {name for name, alias in aliases if alias in inspected}


def _references_in(text: str) -> frozenset[_Reference]:
    """Pairs of a module or an object, and a name that is taken from it."""
    found = {("", name) for name in _LOOKED_UP.findall(text)}
    for source, listed in _FROM_IMPORT.findall(text):
        top, last = source.partition(".")[0], source.rpartition(".")[2]
        found.update((top, name) for name in _WORD.findall(listed))
        if listed.startswith(_STAR):
            found.add((last, _STAR))
    found.update((name, _STAR) for name in _inspected_in(text))
    for source, name in _ATTRIBUTE.findall(_FROM_IMPORT.sub("", text)):
        is_usual = name in sys.stdlib_module_names and source not in sys.stdlib_module_names
        found.add((_SOME_OBJECT if is_usual and source not in ("self", "cls") else source, name))
    # Any other source counts alike, and a thousand files' pairs would take tens of megabytes.
    known = sys.stdlib_module_names | {"self", "cls", _SOME_OBJECT}
    return frozenset(
        (source if source in known or name == _STAR else "", sys.intern(name))
        for source, name in found
    )
