"""The rules that a project's ruff settings switch off, by `ignore` or `per-file-ignores`."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from string import digits
from typing import Any

from burnish.errors import BurnishError
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.quality.model.finding import GRAVE
from burnish.reading import read_file

# In ruff's order of precedence.
RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")
_OF_STYLE = ("line-length", "target-version", "quote-style", "inline-quotes")
_MAX_EXTENDS = 16
_MAX_ALTERNATIVES = 256
_BANDITS_OWN = re.compile(r"B[1-7]\d\d")
_BRACES = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class _PerFile:
    folder: str
    pattern: str
    selectors: tuple[str, ...]

    def covers(self, file: Path) -> bool:
        """Ruff tries the file's name and its path, and its `*` crosses folders."""
        whole = file.as_posix()
        names = [file.name, whole.removeprefix(self.folder)][: 1 + whole.startswith(self.folder)]
        globs = _globs(self.pattern.removeprefix("!").removeprefix("./"))
        matches = any(fnmatchcase(name, glob) for name in names for glob in globs)
        return matches != self.pattern.startswith("!")


@dataclass(frozen=True)
class RuffFile:
    """What one file says. `select` and `per_file` are None where it keeps what it extends."""

    extend: str | None
    select: tuple[str, ...] | None
    extend_select: tuple[str, ...]
    ignore: tuple[str, ...]
    per_file: tuple[_PerFile, ...] | None
    extend_per_file: tuple[_PerFile, ...]
    fixable: tuple[str, ...] | None
    extend_fixable: tuple[str, ...]
    unfixable: tuple[str, ...]
    unsafe: tuple[str, ...]
    style: tuple[tuple[str, str | int], ...]


def ruff_files(path: Path) -> tuple[RuffFile, ...]:
    """The nearest ruff settings within a path's repository, after those that they extend."""
    for folder in (path, *path.parents):
        for name in RUFF_FILES:
            if chain := _with_parents(folder / name):
                return chain
        if is_present(folder / ".git"):
            break
    return ()


def ignored_by_ruff(files: tuple[RuffFile, ...], path: Path) -> frozenset[str]:
    """The ids of the rules that are off for a file. A grave rule goes by its first code."""
    listed = next((it.per_file for it in reversed(files) if it.per_file is not None), ())
    entries = (*listed, *(entry for it in files for entry in it.extend_per_file))
    selectors = tuple(name for entry in entries if entry.covers(path) for name in entry.selectors)
    if not selectors and not any(it.ignore for it in files):
        return frozenset()
    return _rules_off(files, selectors)


@lru_cache(maxsize=256)
def parse_ruff_file(file: Path, data: bytes) -> RuffFile | None:
    """None if it has no settings of ruff's. Mistakes in them are for ruff to report."""
    try:
        table: Any = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    if file.name == "pyproject.toml":
        table = _table(table.get("tool")).get("ruff")
    if not isinstance(table, dict):
        return None
    lint = table | _table(table.get("lint"))
    flat = table | _table(table.get("format")) | _table(lint.get("flake8-quotes"))
    return RuffFile(
        table["extend"] if isinstance(table.get("extend"), str) else None,
        _names(lint["select"]) if "select" in lint else None,
        _names(lint.get("extend-select")),
        _names(lint.get("ignore")) + _names(lint.get("extend-ignore")),
        _entries(file, lint["per-file-ignores"]) if "per-file-ignores" in lint else None,
        _entries(file, lint.get("extend-per-file-ignores")),
        _names(lint["fixable"]) if "fixable" in lint else None,
        _names(lint.get("extend-fixable")),
        _names(lint.get("unfixable")) + _names(lint.get("extend-unfixable")),
        _names(lint.get("extend-unsafe-fixes")),
        tuple((key, flat[key]) for key in _OF_STYLE if isinstance(flat.get(key), str | int)),
    )


def _with_parents(file: Path) -> tuple[RuffFile, ...]:
    chain: list[RuffFile] = []
    with suppress(BurnishError, ValueError):
        while is_regular_file(file) and len(chain) < _MAX_EXTENDS:
            if (found := parse_ruff_file(file, read_file(file))) is None:
                break
            chain.append(found)
            file = absolute(file.parent / (found.extend or ""))
    return tuple(reversed(chain))


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def _entries(file: Path, value: object) -> tuple[_PerFile, ...]:
    folder = file.parent.as_posix().rstrip("/") + "/"
    return tuple(_PerFile(folder, glob, _names(it)) for glob, it in _table(value).items())


@cache
def _globs(pattern: str) -> list[str]:
    """The pattern without what fnmatch lacks: alternatives in braces, and `**/` for no folder."""
    pending = [pattern.replace("**/", "{,*/}")]
    plain: list[str] = []
    while pending and len(plain) < _MAX_ALTERNATIVES:
        glob = pending.pop()
        if braces := _BRACES.search(glob):
            before, after = glob[: braces.start()], glob[braces.end() :]
            pending += [before + choice + after for choice in braces[1].split(",")]
        else:
            plain.append(glob)
    return plain


@lru_cache(maxsize=256)
def _rules_off(files: tuple[RuffFile, ...], per_file: tuple[str, ...]) -> frozenset[str]:
    from burnish.quality.rules.catalogue import all_rules

    return frozenset(
        rule.id
        for rule in all_rules().values()
        # So that to allow `exec` (S102) is not to allow `eval` too.
        for code in (rule.codes[:1] if rule.severity in GRAVE else rule.codes)
        if code.isupper() and not _BANDITS_OWN.fullmatch(code)
        if precision(per_file, code) or _is_ignored(files, code)
    )


def _is_ignored(files: Iterable[RuffFile], code: str) -> bool:
    """Within a file the more precise selector wins, and a later file wins over an earlier."""
    is_ignored = False
    for file in files:
        selected = precision((*(file.select or ()), *file.extend_select), code)
        if ignored := precision(file.ignore, code):
            is_ignored = ignored >= selected
        elif selected or file.select is not None:
            is_ignored = False
    return is_ignored


def precision(selectors: Iterable[str], code: str) -> int:
    """The length of the longest selector that takes the code. 0 if none does."""
    return max(_matching(selectors, code), default=0)


def _matching(selectors: Iterable[str], code: str) -> Iterator[int]:
    """`S` takes `S307` but not `SIM101`. `PL` takes each of pylint's four kinds."""
    letters = code.rstrip(digits)
    for selector in selectors:
        if selector == "ALL":
            yield 1
        elif code.startswith(selector) and selector.rstrip(digits) in (letters, "PL"):
            yield 1 + len(selector)
