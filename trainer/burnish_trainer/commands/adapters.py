"""`burnish adapters`: the registry's commands, with the two that need the engine or the gate."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from burnish.commands import adapters
from burnish.commands.printing import say
from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish.registry.adapters import Registry

app = typer.Typer(
    help="List the trained adapters, choose the one that is served, or move one between machines.",
    add_completion=False,
    no_args_is_help=True,
)
app.add_typer(adapters.app)


@app.command()
def export(
    id_: Annotated[str, typer.Argument(metavar="[ID]", help="An adapter's id.")] = "active",
    file: Annotated[
        Path, typer.Argument(help="A file, or the folder for ID.safetensors.")
    ] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace a file that exists.")] = False,
) -> None:
    """Write an adapter as one file, for `import` on another machine."""
    require_extra("serve")
    from burnish_trainer.adapters.bundle import write_bundle

    registry = Registry()
    adapter = adapters.active_adapter(registry) if id_ == "active" else registry.get(id_)
    out = file / f"{adapter.id}.safetensors" if file.is_dir() else file
    if not out.parent.is_dir():
        raise BurnishError(f"there is no folder {out.parent}. Make it, or name another file.")
    if out.exists() and not (force and out.is_file()):
        raise BurnishError(f"{out} exists. Name another file, or replace a plain one with --force.")
    write_bundle(adapter, out)
    say(f"Wrote {out}.")
    if adapter.kind == "personal":
        say("Its weights can repeat the code that it learned from. Keep it as private as that.")


@app.command("import")
def import_(file: Annotated[Path, typer.Argument(help="What `export` wrote.")]) -> None:
    """Keep an adapter from another machine, and serve it if it passes the gate here."""
    require_extra("serve")
    from burnish_trainer.progress import TextProgress
    from burnish_trainer.run.importing import import_bundle

    with closing(TextProgress()) as progress:
        lines = import_bundle(file, progress)
    say(*lines)
