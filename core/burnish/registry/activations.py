"""`active.json`: the history of which adapter each base model is served with."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.system.atomic import write_atomically
from burnish.system.known_keys import from_known_keys


@dataclass(frozen=True)
class Activation:
    """The moment that a base model began to be served with an adapter, or with none.

    `projects` has the `project_key` of each project that this holds for. None is everywhere.
    """

    time: float
    base: str
    adapter: str | None
    rollback: bool
    projects: tuple[str, ...] | None = None


def read_changes(file: Path) -> list[Activation]:
    """Every activation and rollback, oldest first."""
    try:
        return list(map(_activation, _entries(file)))
    except (ValueError, TypeError) as error:
        raise BurnishError(
            f"{file} is damaged. `burnish adapters use ID`, or `use none`, fixes it."
        ) from error


def append_changes(file: Path, changes: Iterable[Activation]) -> None:
    """Add to a history that `read_changes` has accepted. Its entries keep all their keys."""
    write_atomically(file, json.dumps([*_entries(file), *map(asdict, changes)], indent=1))


def standing(changes: Iterable[Activation], base: str, shipped: str | None) -> list[Activation]:
    """A model's choices that were not rolled back, oldest first, beginning with the bare model.

    Earlier releases put the `shipped` adapter next, unrecorded. A rollback to it is a choice.
    """
    stack = [Activation(0.0, base, None, rollback=False)]
    for change in changes:
        if change.base != base:
            continue
        if change.rollback:
            stack = stack[:-1] or stack
        if not change.rollback or (shipped and change.adapter == shipped != stack[-1].adapter):
            stack.append(change)
    return stack


def in_force(stack: Iterable[Activation]) -> dict[str | None, str | None]:
    """The latest choice for each project that has its own, and under None that for all others."""
    chosen: dict[str | None, str | None] = {}
    for choice in stack:
        if choice.projects is None:
            chosen = {None: choice.adapter}
        else:
            chosen |= dict.fromkeys(choice.projects, choice.adapter)
    return {where: id_ for where, id_ in chosen.items() if where is None or id_ != chosen[None]}


def choice_in(project: str | None, served: dict[str | None, str | None]) -> str | None:
    """What `in_force` gives to a project."""
    return served[project if project in served else None]


def projects_with(id_: str, served: dict[str | None, str | None]) -> list[str] | None:
    """Those to which `in_force` gives an adapter. None if it is that of all others."""
    if served[None] == id_:
        return None
    return sorted(where for where, its in served.items() if where is not None and its == id_)


def _activation(entry: Any) -> Activation:
    rest = {**entry}
    projects = rest.pop("projects", None)
    change = from_known_keys(Activation, rest)
    if projects is None:
        return change
    if not isinstance(projects, list) or not all(isinstance(it, str) for it in projects):
        raise TypeError("an Activation has the wrong type of projects")
    return replace(change, projects=tuple(projects))


def _entries(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except FileNotFoundError:
        return []
