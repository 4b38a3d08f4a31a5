"""A project's settings: `burnish.toml`, or `[tool.burnish]` in `pyproject.toml`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from burnish.errors import BurnishError
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.patterns import Patterns
from burnish.project.tuning import (
    TUNING_KEYS,
    RuleOverrides,
    known_keys,
    read_patterns,
    read_score,
    read_tuning,
)
from burnish.quality.model.options import Options
from burnish.reading import read_file

OWN_FILE = "burnish.toml"
PYPROJECT = "pyproject.toml"
_ROOT_MARKS = (PYPROJECT, "setup.py", ".git")
KEYS = {
    "exclude": "Paths to leave out, in the syntax of `.gitignore`, from the settings file's folder",
    "fail-under": "The threshold when the command is given none",
    **TUNING_KEYS,
    "overrides": "`ignore`, `enable`, `severities` and `thresholds` for some `paths`. "
    "Later ones win.",
}


@dataclass(frozen=True)
class Settings:
    """`root` is the folder of `file`. With no file it is the project's top folder, if one shows."""

    root: Path
    file: Path | None = None
    exclude: Patterns = field(default_factory=Patterns)
    fail_under: float | None = None
    tuning: RuleOverrides = field(default_factory=RuleOverrides)
    overrides: tuple[tuple[Patterns, RuleOverrides], ...] = ()

    def options_for(self, path: Path) -> Options:
        """The project's options, then those of each override that covers the path, in order."""
        options = self.tuning.applied_to(Options())
        for paths, tuning in self.overrides:
            if paths.cover(self._relative(path)):
                options = tuning.applied_to(options)
        return options

    def name_of(self, path: Path) -> str:
        """The path to score a file under, so that neither the working folder nor the folders
        above the project decide whether it is a test."""
        return self._relative(path).as_posix()

    def _relative(self, path: Path) -> PurePath:
        whole = absolute(path)
        return whole.relative_to(self.root) if whole.is_relative_to(self.root) else Path(path.name)


def settings_for(path: Path) -> Settings:
    """The nearest settings at or above a file or folder, as they are on disk now."""
    whole = absolute(path)
    folders = (whole, *whole.parents)
    for folder in folders:
        if settings := settings_in(folder):
            return settings
    for folder in folders:
        if any(is_present(folder / mark) for mark in _ROOT_MARKS):
            return Settings(folder)
    return Settings(folders[-1])


def settings_in(folder: Path) -> Settings | None:
    """The settings that this very folder holds."""
    for name in (OWN_FILE, PYPROJECT):
        file = folder / name
        if is_regular_file(file) and (settings := parse_settings(file, read_file(file))):
            return settings
    return None


def hidden_table(settings: Settings) -> Path | None:
    """A pyproject.toml whose `[tool.burnish]` is not read, as a burnish.toml stands beside it."""
    other = settings.root / PYPROJECT
    if settings.file in (None, other) or not is_regular_file(other):
        return None
    return other if re.search(rb"(?m)^\[+tool\.burnish\b", read_file(other)) else None


@lru_cache(maxsize=64)
def parse_settings(file: Path, data: bytes) -> Settings | None:
    """The settings in a file's content. None for a pyproject.toml that has none of Burnish's."""
    # Another tool's pyproject.toml may be a template or a broken fixture: not ours to report.
    if file.name == PYPROJECT and not re.search(
        rb"burnish['\"\s]*[.=\]]", data.replace(b"\0", b"")
    ):
        return None
    try:
        table = _own_table(file, tomllib.loads(data.decode("utf-8-sig")))
        return None if table is None else _settings(file, table)
    except UnicodeDecodeError as error:
        raise BurnishError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BurnishError(f"{file} is not valid TOML: {error}. Fix it and try again.") from error
    except ValueError as error:
        raise BurnishError(f"{file}: {error}") from error


def _own_table(file: Path, document: dict[str, Any]) -> object:
    tools = document.get("tool")
    table = tools.get("burnish") if isinstance(tools, dict) else None
    # A burnish.toml may keep the heading of the pyproject.toml that it was cut from.
    if file.name == PYPROJECT or (table is not None and len(document) == 1):
        return table
    return document


def _settings(file: Path, value: object) -> Settings:
    table = known_keys(value, KEYS, "[tool.burnish]" if file.name == PYPROJECT else "the file")
    overrides = table.get("overrides", [])
    if not isinstance(overrides, list):
        raise ValueError("overrides is a list of tables. Put double brackets around each heading.")
    return Settings(
        root=file.parent,
        file=file,
        exclude=read_patterns(table, "exclude", file.parent),
        fail_under=read_score(table, "fail-under"),
        tuning=read_tuning(table),
        overrides=tuple(_override(item, file.parent) for item in overrides),
    )


def _override(value: object, root: Path) -> tuple[Patterns, RuleOverrides]:
    table = known_keys(value, ("paths", *TUNING_KEYS), "an override")
    if not table.get("paths"):
        raise ValueError('an override has no paths. Add a line such as paths = ["tests/"].')
    return read_patterns(table, "paths", root), read_tuning(table)
