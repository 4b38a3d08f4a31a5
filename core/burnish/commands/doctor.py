"""`burnish doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, say, say_json

app = typer.Typer(add_completion=False)


@app.command()
def doctor(
    as_json: JsonFlag = False,
    repair: Annotated[
        bool,
        typer.Option(
            "--repair", help="Fetch a missing model, and try the GPU again after a crash."
        ),
    ] = False,
) -> None:
    """Check each part of Burnish, and say how to fix what is wrong."""
    from burnish.health.examine import examine

    parts = examine(repair=repair)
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
