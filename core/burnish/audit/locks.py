"""Reads lock files: those of uv, Poetry, PDM and Pipenv, and `pylock.toml`."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from burnish.audit.dependency import NOT_FROM_AN_INDEX, Dependency, Manifest, pinned

# What marks a package as coming from elsewhere: a key of its own or of its `source`, or a `type`.
_LOCAL = frozenset({"editable", "virtual", "directory", "path"})
_REMOTE = frozenset({"git", "hg", "svn", "bzr", "vcs"})
_TOML_NAME = re.compile(r"""(?m)^[ \t]*name[ \t]*=[ \t]*["']([^"'\n]+)""")
_JSON_NAME = re.compile(r'"([^"\n]+)"\s*:\s*\{')


def read_toml_lock(text: str) -> Manifest:
    """Raises ValueError if it is no lock file."""
    document = tomllib.loads(text)
    if not {"package", "packages", "metadata", "version", "lock-version"} & document.keys():
        raise ValueError("it has no packages")
    packages = document.get("package", document.get("packages", []))
    if not isinstance(packages, list) or not all(map(_is_named, packages)):
        raise ValueError("one of its packages has no name")
    return _manifest([(it["name"], it) for it in packages], _lines(_TOML_NAME, text))


def read_pipfile_lock(text: str) -> Manifest:
    """Every category counts. Raises ValueError if it is no lock file."""
    document = json.loads(text)
    if not isinstance(document, dict) or "default" not in document:
        raise ValueError("it has no `default` packages")
    groups = [group for key, group in document.items() if key != "_meta"]
    if not all(isinstance(group, dict) and all(map(_is_table, group.values())) for group in groups):
        raise ValueError("one of its packages is no object")
    return _manifest([pair for it in groups for pair in it.items()], _lines(_JSON_NAME, text))


def _is_table(value: object) -> bool:
    return isinstance(value, dict)


def _is_named(package: Any) -> bool:
    return _is_table(package) and isinstance(package.get("name"), str)


def _lines(pattern: re.Pattern[str], text: str) -> dict[str, list[int]]:
    """The lines on which each name is defined, which the parsers do not tell."""
    found: dict[str, list[int]] = {}
    line, offset = 1, 0
    for match in pattern.finditer(text):
        line, offset = line + text.count("\n", offset, match.start()), match.start()
        found.setdefault(match[1], []).append(line)
    return found


def _manifest(packages: list[tuple[str, Any]], lines: dict[str, list[int]]) -> Manifest:
    return Manifest(list(_dependencies(packages, {key: iter(it) for key, it in lines.items()})))


def _dependencies(
    packages: list[tuple[str, Any]], lines: dict[str, Iterator[int]]
) -> Iterator[Dependency]:
    for name, package in packages:
        line = next(lines.get(name, iter(())), 1)
        source = package["source"] if _is_table(package.get("source")) else {}
        marks = {*package, *source, str(source.get("type"))}
        is_archive = str(source.get("path", package.get("path"))).endswith((".whl", ".tar.gz"))
        if marks & _REMOTE:
            yield Dependency(name, line, reason=NOT_FROM_AN_INDEX)
        elif is_archive or not marks & _LOCAL:
            version = package.get("version")
            yield pinned(name, line, version.lstrip("=") if isinstance(version, str) else None)
