"""The commands of `burnish adapters` that need only the registry."""

from contextlib import suppress
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, local_time, say, say_json
from burnish.errors import BurnishError
from burnish.registry.adapters import Adapter, Registry, records_among
from burnish.registry.model_choice import current_model
from burnish.wording import counted

app = typer.Typer(add_completion=False)

_Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the adapters, oldest first. A star marks each model's active one."""
    registry = Registry()
    adapters = registry.list()
    try:
        active = {a.id for base in {a.base for a in adapters} if (a := registry.active(base))}
    except BurnishError:
        _print(adapters, set(), as_json)  # Fixing the history takes an id.
        raise
    _print(adapters, active, as_json)


def _print(adapters: list[Adapter], active: set[str], as_json: bool) -> None:
    if as_json:
        say_json(
            [
                {**vars(a), "trained_on": len(a.trained_on), "active": a.id in active}
                for a in adapters
            ]
        )
        return
    if not adapters:
        say("There are no adapters yet. `burnish train` makes one.")
    for adapter in adapters:
        say(
            f"{'*' if adapter.id in active else ' '} {adapter.id}  {local_time(adapter.created)}  "
            f"{adapter.base}  {_learned(adapter)}"
        )
        if adapter.verdict:
            say(f"    {adapter.verdict}")


@app.command()
def use(id_: _Id) -> None:
    """Serve an adapter, whatever the gate said of it. `none` serves the base model."""
    registry = Registry()
    if id_ == "none":
        if base := _base_in_use(registry):
            registry.activate(base, None)
        say(_serving(base or "The base model", None))
        return
    adapter = registry.get(id_)
    registry.activate(adapter.base, adapter.id)
    say(_serving(adapter.base, adapter.id))
    if current_model() not in (None, adapter.base):
        say(f"The model in use is {current_model()}; `burnish models use` changes it.")


@app.command()
def rollback(
    leaving: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="Only if this one is active.")
    ] = None,
) -> None:
    """Go back to what was served before the present adapter."""
    registry = Registry()
    base = _base_in_use(registry)
    if base is None:
        raise BurnishError("no adapter has been active yet, so there is nothing to roll back.")
    adapter = registry.rollback(base, leaving)
    say(_serving(base, adapter.id if adapter else None))


@app.command()
def remove(id_: _Id) -> None:
    """Delete an adapter. If it is active, what was served before it comes back."""
    registry = Registry()
    adapter = registry.get(id_)
    while registry.active(adapter.base) == adapter and not adapter.is_shipped:
        earlier = registry.rollback(adapter.base)
        say(_serving(adapter.base, earlier.id if earlier else None))
    registry.remove(id_)
    say(f"Deleted {id_}.")


def active_adapter(registry: Registry) -> Adapter:
    """The adapter that the model in use is served with."""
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


def _serving(base: str, adapter: str | None) -> str:
    return f"{base} is now served with {adapter or 'no adapter'}."
