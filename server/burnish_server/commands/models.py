"""`burnish models`."""

import json
from contextlib import closing
from typing import Annotated

import typer

from burnish.extras import missing_modules, require_extra
from burnish.registry.model_catalogue import CATALOGUE
from burnish.registry.model_choice import (
    AUTO,
    ModelChoice,
    canonical_name,
    choose_model,
    current_model,
    read_choice,
    requested_model,
    write_choice,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, help="List, fetch and choose models.")

_NAME = "A name from the list, auto, a hub id, a GGUF file, a model folder or a server's address."


@app.command("list")
def list_models(as_json: Annotated[bool, typer.Option("--json")] = False) -> None:
    """Show the catalogue, and the model in use."""
    current = current_model()
    rows: list[dict[str, object]] = [
        {"name": name, "megabytes": e.megabytes, "downloaded": _has(name), "summary": e.summary}
        for name, e in CATALOGUE.items()
    ]
    if current and current not in CATALOGUE:
        rows.append({"name": current, "megabytes": None, "downloaded": None, "summary": "your own"})
    if as_json:
        print(json.dumps([row | {"active": row["name"] == current} for row in rows], indent=2))
        return
    for row in rows:
        size = f"{row['megabytes']:,} MB" if row["megabytes"] else ""
        mark, held = "*" if row["name"] == current else " ", "downloaded" * bool(row["downloaded"])
        print(f"{mark} {row['name']:<19} {size:>9}  {held:<12}{row['summary']}")
    if (choice := read_choice()).wanted and requested_model() == AUTO:
        print(f"auto fell back: {choice.wanted} could not be downloaded ({choice.reason}).")


@app.command()
def pull(name: Annotated[str | None, typer.Argument(help=_NAME)] = None) -> None:
    """Download a model, or the one in use, and get it ready to serve. Fixes a damaged one."""
    require_extra("serve")
    from burnish_server.models.checksums import doubt_all
    from burnish_server.models.choice import resolve_model

    doubt_all()
    model = resolve_model(name)
    print(f"{model.name} is ready: {model.gguf}")


@app.command()
def use(name: Annotated[str, typer.Argument(help=_NAME)]) -> None:
    """Download a model and make it the one in use. A running server changes to it."""
    require_extra("serve")
    from burnish_server.endpoint.model import Endpoint
    from burnish_server.inference.engine import Engine
    from burnish_server.models.choice import Model, resolve_served
    from burnish_server.suggest.limits import limits_of

    if (name := canonical_name(name)) == AUTO:
        write_choice(ModelChoice())
    model = resolve_served(name)
    with closing(Engine(model.gguf) if isinstance(model, Model) else Endpoint(model)) as loaded:
        limits = limits_of(loaded)
    choose_model(name)
    print(f"Now using {model.name}. {limits}".strip())
    if not (isinstance(model, Model) or model.is_local):
        print(f"The code that you edit will leave this machine, for {model.host}.")
    if requested_model() != name:
        typer.echo(f"BURNISH_MODEL is set, and overrides it with {requested_model()}.", err=True)


def _has(name: str) -> bool | None:
    if missing_modules("serve"):
        return None
    from burnish_server.models.files import is_downloaded

    return is_downloaded(name)
