"""A project's settings: `burnish.toml`, or `[tool.burnish]` in `pyproject.toml`."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, Literal

from burnish.errors import BurnishError
from burnish.project.paths import absolute, is_present, is_regular_file, way_from
from burnish.project.patterns import Patterns
from burnish.project.ruff_ignores import RuffFile, ignored_by_ruff, ruff_files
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
    "extend": "A settings file to build on, by its path from this one. `false` says that none is "
    "meant to apply.",
    "exclude": "Paths to leave out, in the syntax of `.gitignore`, from the settings file's folder",
    "fail-under": "The threshold when the command is given none",
    **TUNING_KEYS,
    "overrides": "`ignore`, `enable`, `severities` and `thresholds` for some `paths`. "
    "Later ones win.",
}


@dataclass(frozen=True)
class Layer:
    """Changes to the options, for some `paths` from a folder or, with none, for every file."""

    tuning: RuleOverrides
    folder: Path
    paths: Patterns | None = None

    def covers(self, file: Path) -> bool:
        """Whether it applies to an absolute path."""
        return self.paths is None or self.paths.cover(_from(self.folder, file))


@dataclass(frozen=True)
class Settings:
    """`root` is the folder of `file`, or of the outermost file above it that it extends.

    With no file it is the project's top folder, if one shows.
    """

    root: Path
    file: Path | None = None
    exclude: Patterns = field(default_factory=Patterns)
    fail_under: float | None = None
    layers: tuple[Layer, ...] = ()
    extend: Path | Literal[False] | None = None
    ruff: tuple[RuffFile, ...] = ()

    @property
    def folder(self) -> Path:
        """Where the patterns of `exclude` count from."""
        return self.file.parent if self.file else self.root

    def options_for(self, path: Path) -> Options:
        """What ruff's settings switch off, then each layer that covers the path, in order."""
        whole = absolute(path)
        options = Options(ignore=ignored_by_ruff(self.ruff, whole))
        for layer in self.layers:
            if layer.covers(whole):
                options = layer.tuning.applied_to(options)
        return options

    def name_of(self, path: Path) -> str:
        """The path to score a file under, so that neither the working folder nor the folders
        above the project decide whether it is a test."""
        return way_from(self.root, path) or path.name


def _from(folder: Path, file: Path) -> PurePath:
    return file.relative_to(folder) if file.is_relative_to(folder) else Path(file.name)


def settings_for(path: Path) -> Settings:
    """The nearest settings at or above a file or folder, as they are on disk now."""
    whole = absolute(path)
    return replace(_nearest(whole), ruff=ruff_files(whole))


def _nearest(whole: Path) -> Settings:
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
            return _extended(settings, (file.resolve(),))
    return None


def _extended(own: Settings, seen: tuple[Path, ...]) -> Settings:
    """A file's settings on top of those that it extends."""
    if not own.extend:
        return own
    parent = _extended(_parent_of(own, own.extend, seen), (*seen, own.extend.resolve()))
    # The paths in a shared file that lies elsewhere count from the file that uses it.
    is_above = own.folder.is_relative_to(parent.folder)
    way = own.folder.relative_to(parent.folder).parts if is_above else ()
    layers = (
        layer if own.folder.is_relative_to(layer.folder) else replace(layer, folder=own.folder)
        for layer in parent.layers
    )
    return replace(
        own,
        root=parent.root if own.folder.is_relative_to(parent.root) else own.root,
        exclude=own.exclude.after(parent.exclude, "".join(f"{part}/" for part in way)),
        fail_under=parent.fail_under if own.fail_under is None else own.fail_under,
        layers=(*layers, *own.layers),
    )


def _parent_of(own: Settings, file: Path, seen: tuple[Path, ...]) -> Settings:
    if not is_regular_file(file):
        fault = "is no file"
    elif file.resolve() in seen:
        fault = "leads back to it"
    elif parent := parse_settings(file, read_file(file)):
        return parent
    else:
        fault = "has no [tool.burnish]"
    raise BurnishError(
        f"{own.file} extends {file}, which {fault}. Write the path of another settings file, "
        'as in extend = "../pyproject.toml".'
    )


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
        layers=(
            Layer(read_tuning(table), file.parent),
            *(_override(item, file.parent) for item in overrides),
        ),
        extend=_extend(table.get("extend"), file.parent),
    )


def _extend(value: object, folder: Path) -> Path | Literal[False] | None:
    if value is None or value is False:
        return value
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f'extend is {value!r}. Write a path: extend = "../pyproject.toml".')
    return absolute(folder / value.replace("\\", "/"))


def _override(value: object, root: Path) -> Layer:
    table = known_keys(value, ("paths", *TUNING_KEYS), "an override")
    if not table.get("paths"):
        raise ValueError('an override has no paths. Add a line such as paths = ["tests/"].')
    return Layer(read_tuning(table), root, read_patterns(table, "paths", root))
