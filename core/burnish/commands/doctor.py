"""`burnish doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, say, say_json

app = typer.Typer(add_completion=False)


@app.command()
def doctor(
    as_json: JsonFlag = False,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the model first, if it is not here.")
    ] = False,
) -> None:
    """Check each part of Burnish, and say how to fix what is wrong."""
    from burnish.health.examine import examine

    parts = examine(download=download)
    healthy = all(part.state != "failed" for part in parts.values())
    if as_json:
        say_json({"ok": healthy, "parts": [{"name": n, **asdict(p)} for n, p in parts.items()]})
    else:
        for name, part in parts.items():
            say(f"{part.state:<9}{name:<13}{part.detail}")
            if part.fix:
                say(f"{'':<22}To fix: {part.fix}")
    if not healthy:
        raise typer.Exit(1)
