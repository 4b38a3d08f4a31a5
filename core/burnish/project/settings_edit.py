"""Turning a rule off in the text of a project's settings file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from burnish.errors import BurnishError
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.settings import OWN_FILE, PYPROJECT, Settings, parse_settings, settings_for
from burnish.project.tuning import rule_id
from burnish.reading import read_file


@dataclass(frozen=True)
class SettingsEdit:
    """A file's text before and after, without a BOM. The file may not exist yet."""

    file: Path
    before: str
    after: str


def ignore_rule(path: Path, rule: str) -> SettingsEdit:
    """The edit that turns a rule off in all of the project of `path`. Comments stay."""
    file = _file_for(settings_for(path), path)
    try:
        before = read_file(file).decode("utf-8-sig") if is_present(file) else ""
        after = _without_rule(before.replace("\r\n", "\n"), rule, file.name == PYPROJECT)
    except (ValueError, TypeError, TOMLKitError) as error:
        raise BurnishError(f"{file} cannot be edited: {error}. Fix it and try again.") from error
    edited = parse_settings(file, after.encode())
    if edited is None or rule not in edited.options_for(path).ignore:
        raise BurnishError(f"{file} cannot be edited. Add {rule} to its `ignore` by hand.")
    return SettingsEdit(file, before, after.replace("\n", "\r\n" if "\r\n" in before else "\n"))


def _file_for(settings: Settings, path: Path) -> Path:
    if settings.file:
        return settings.file
    is_in_no_project = settings.root == settings.root.parent
    folder = absolute(path).parent if is_in_no_project else settings.root
    # A new burnish.toml would hide a table that is added to pyproject.toml later, and a table in
    # a subproject one that is added above it.
    top = next((it for it in (folder, *folder.parents) if is_present(it / ".git")), folder)
    files = (it / PYPROJECT for it in (*reversed(folder.parents), folder) if it.is_relative_to(top))
    return next(filter(is_regular_file, files), folder / OWN_FILE)


def _without_rule(text: str, rule: str, is_pyproject: bool) -> str:
    document: Any = tomlkit.parse(text)
    if is_pyproject and "burnish" not in document.get("tool", {}):
        lead = text.removesuffix("\n") + "\n\n" if text else ""
        return f'{lead}[tool.burnish]\nignore = ["{rule}"]\n'
    table = document["tool"]["burnish"] if "tool" in document else document
    for enabled in (it.get("enable", []) for it in (table, *table.get("overrides", []))):
        for name in [name for name in enabled if rule_id(name) == rule]:
            enabled.remove(name)
    if "ignore" not in table:
        table["ignore"] = [rule]
    elif rule not in map(rule_id, table["ignore"]):
        table["ignore"].append(rule)
    return str(document.as_string())
