"""The editor's settings. A project's rules and thresholds are in `burnish.project.settings`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.spelling import nearest

T = TypeVar("T")


def _setting(key: str, default: T, meaning: str, *, secret: bool = False) -> T:
    return field(default=default, repr=not secret, metadata={"key": key, "meaning": meaning})


@dataclass(frozen=True)
class EditorSettings:
    """Each field has its key under `burnish`, and what docs/settings.md says of it."""

    model: str = _setting(
        "model", "", "The model to serve, in place of the one that `burnish models use` chose."
    )
    server_url: str = _setting(
        "server.url",
        "",
        "An inference server to use in place of a local one. Code then leaves this machine.",
    )
    server_token: str = _setting("server.token", "", "That server's token.", secret=True)
    suggestions_enabled: bool = _setting(
        "suggestions.enabled", True, "If false, no model is loaded and nothing is recorded."
    )
    suggestions_confidence: float = _setting(
        "suggestions.confidence",
        DEFAULT_CONFIDENCE,
        "The chance of being right that a suggestion needs, from 0.1 (bold) to 0.95 (quiet).",
    )
    suggestions_exclude: tuple[str, ...] = _setting(
        "suggestions.exclude", (), "Globs of files that get no suggestions."
    )
    diagnostics_enabled: bool = _setting(
        "diagnostics.enabled", True, "Draw findings. Scores count them either way."
    )
    changed_only: bool = _setting(
        "diagnostics.changedOnly",
        False,
        "Draw only the findings that the last commit does not have.",
    )
    hide_ruff: bool = _setting(
        "diagnostics.hideRuff",
        False,
        "Leave out what Ruff reports with the project's own Ruff configuration. "
        "It is Burnish's copy of Ruff that decides.",
    )
    ruff_select: tuple[str, ...] = _setting(
        "diagnostics.ruff.select",
        (),
        "For `hideRuff`: the editor's own `select` for Ruff, if it has one.",
    )
    ruff_extend_select: tuple[str, ...] = _setting(
        "diagnostics.ruff.extendSelect", (), "The same for `extend-select`."
    )
    ruff_ignore: tuple[str, ...] = _setting("diagnostics.ruff.ignore", (), "The same for `ignore`.")
    lenses_enabled: bool = _setting("lenses.enabled", True, "Show the score lenses.")
    next_edit_enabled: bool = _setting(
        "nextEdit.enabled", True, "Offer the next place for a rename or a repeated change."
    )


FIELDS = {entry.metadata["key"]: entry for entry in fields(EditorSettings)}
_EXPECTED = {
    bool: "true or false",
    str: "a string",
    tuple: "a list of strings",
    float: "a number from 0.1 to 0.95",
}


def updated(settings: EditorSettings, section: object) -> tuple[EditorSettings, list[str]]:
    """Settings with the keys of a `burnish` section laid over them, and what was wrong with it.

    Null restores a default. A bad value leaves the setting as it was.
    """
    # Lua cannot tell an empty table from an empty list.
    if section in (None, []):
        return settings, []
    if not isinstance(section, Mapping):
        return settings, ["The setting burnish must be an object, so it is ignored."]
    changes: dict[str, Any] = {}
    problems = []
    for key, given in _flattened(section):
        entry = FIELDS.get(key)
        value = tuple(given) if isinstance(given, list) else given
        if entry is None:
            problems.extend(_misspelt(key))
        elif value is None:
            changes[entry.name] = entry.default
        elif _fits(value, type(entry.default)):
            changes[entry.name] = value
        else:
            found = json.dumps(given) if entry.repr else "what it is"
            expected = _EXPECTED[type(entry.default)]
            problems.append(f"The setting burnish.{key} must be {expected}, not {found}.")
    return replace(settings, **changes), problems


def _flattened(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.items():
        key = prefix + name
        inner = [known for known in FIELDS if known.startswith(f"{key}.")]
        if isinstance(value, Mapping) and key not in FIELDS:
            yield from _flattened(value, f"{key}.")
        elif inner and value is None:
            yield from ((known, None) for known in inner)
        elif not (inner and value == []):
            yield key, value


def _fits(value: object, kind: type) -> bool:
    if isinstance(value, tuple) and not all(isinstance(item, str) for item in value):
        return False
    return isinstance(value, kind) and not (isinstance(value, float) and not 0.1 <= value <= 0.95)


def _misspelt(key: str) -> list[str]:
    """A key that is near none of ours is left alone: a client may keep its own in this section."""
    inner = [known for known in FIELDS if known.startswith(f"{key}.")]
    meant = inner[0] if inner else nearest(key, FIELDS, likeness=0.75)
    return [f"There is no setting burnish.{key}. Did you mean burnish.{meant}?"] if meant else []
