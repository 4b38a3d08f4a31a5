"""The commands of `burnish adapters` that need only the registry."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, local_time, say, say_json
from burnish.errors import BurnishError
from burnish.registry.activations import choice_in
from burnish.registry.adapter_folder import Adapter, records_among
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish.registry.scope import NO_PROJECT, folder_key, projects_in_words
from burnish.wording import counted

app = typer.Typer(add_completion=False)

_Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the adapters, oldest first. A star marks those that are served, anywhere."""
    registry = Registry()
    adapters = registry.list()
    try:
        places = registry.places(adapters)
    except BurnishError:
        _print(adapters, {it.id: [] for it in adapters}, as_json)  # Fixing the history takes an id.
        raise
    _print(adapters, places, as_json)


def _print(adapters: list[Adapter], places: dict[str, list[str] | None], as_json: bool) -> None:
    if as_json:
        say_json(
            [
                vars(it)
                | {"trained_on": len(it.trained_on), "commits": len(it.commits)}
                | {"active": places[it.id] != [], "projects": places[it.id]}
                for it in adapters
            ]
        )
        return
    if not adapters:
        say("There are no adapters yet. `burnish train` makes one.")
    for adapter in adapters:
        projects = places[adapter.id]
        say(
            f"{' ' if projects == [] else '*'} {adapter.id}  {local_time(adapter.created)}  "
            f"{adapter.base}  {_learned(adapter)}"
        )
        if projects is None:
            say("    Served in every project that has no choice of its own.")
        elif projects:
            say(f"    Served in {projects_in_words(projects)}.")
        if adapter.verdict:
            say(f"    {adapter.verdict}")


@app.command()
def use(
    id_: _Id,
    folders: Annotated[
        list[str] | None,
        typer.Option("--project", metavar="FOLDER", help="Only in this folder's project."),
    ] = None,
) -> None:
    """Serve an adapter, whatever the gate said of it. `none` serves the base model."""
    registry = Registry()
    projects = list(dict.fromkeys(map(_project_named, folders))) if folders else None
    adapter = None if id_ == "none" else registry.get(id_)
    base = adapter.base if adapter else _base_in_use(registry)
    if base:
        registry.activate(base, adapter.id if adapter else None, projects)
    say(_serving(base or "The base model", adapter.id if adapter else None, projects))
    if current_model() not in (None, base):
        say(f"The model in use is {current_model()}; `burnish models use` changes it.")


@app.command()
def rollback(
    leaving: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="Only if this was the last choice.")
    ] = None,
) -> None:
    """Take back the last choice of an adapter, in whichever projects it was made."""
    registry = Registry()
    base = _base_in_use(registry)
    if base is None:
        raise BurnishError("no adapter has been active yet, so there is nothing to roll back.")
    before = registry.served(base)
    registry.rollback(base, leaving)
    _say_changes(base, before, registry.served(base))


@app.command()
def remove(id_: _Id) -> None:
    """Delete an adapter. If it was the last choice, what was served before it comes back."""
    registry = Registry()
    adapter = registry.get(id_)
    if registry.active(adapter.base) == adapter and not adapter.is_shipped:
        before = registry.served(adapter.base)
        registry.withdraw(adapter)
        _say_changes(adapter.base, before, registry.served(adapter.base))
    registry.remove(id_)
    say(f"Deleted {id_}.")


def active_adapter(registry: Registry) -> Adapter:
    """The adapter that was last chosen for the model in use."""
    base = _base_in_use(registry)
    if adapter := registry.active(base) if base else None:
        return adapter
    raise BurnishError("no adapter is active. Name one of `burnish adapters list`.")


def _base_in_use(registry: Registry) -> str | None:
    """Before any model is chosen: that of the latest change, or else of a shipped adapter."""
    if in_use := current_model():
        return in_use
    shipped = [adapter.base for adapter in registry.list() if adapter.is_shipped]
    with suppress(BurnishError):
        return next(reversed([*shipped, *(change.base for change in registry.changes())]), None)
    return next((adapter.base for adapter in reversed(registry.list())), None)


def _learned(adapter: Adapter) -> str:
    if adapter.kind == "personal":
        tasks = counted(len(records_among(adapter.trained_on)), "record")
    else:
        tasks = counted(len(adapter.trained_on), "task")
    return tasks if adapter.threshold is None else f"{tasks}  threshold {adapter.threshold:.2f}"


def _project_named(folder: str) -> str:
    """The key of one that has gone will do, so that its adapter can be turned off."""
    known = {it for change in Registry().changes() for it in change.projects or ()}
    if folder == NO_PROJECT or folder in known:
        return folder
    if not os.path.isdir(folder):  # noqa: PTH112 - pathlib raises on a long name
        raise BurnishError(f"{folder} is not a folder. Give --project a folder of the project.")
    return folder_key(Path(folder))


def _say_changes(
    base: str, before: dict[str | None, str | None], after: dict[str | None, str | None]
) -> None:
    is_general = before[None] != after[None] or before == after
    if is_general:
        say(_serving(base, after[None], None))
    for project in sorted(it for it in before | after if it is not None):
        now = choice_in(project, after)
        if now != (after[None] if is_general else choice_in(project, before)):
            say(_serving(base, now, [project]))


def _serving(base: str, adapter: str | None, projects: list[str] | None) -> str:
    where = f" in {projects_in_words(projects)}" if projects else ""
    return f"{base} is now served with {adapter or 'no adapter'}{where}."
