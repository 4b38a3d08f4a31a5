"""`burnish mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish.project.paths import is_directory

app = typer.Typer(add_completion=False)


@app.command()
def mcp(folder: Annotated[Path, typer.Argument(help="The project's folder.")] = Path()) -> None:
    """Serve scores and fixes to a coding agent, over the Model Context Protocol on stdio."""
    require_extra("mcp")
    if not is_directory(folder):
        raise BurnishError(f"there is no folder {folder}. Name the project's folder.")
    from burnish.mcp.server import build_server

    build_server(folder).run()
