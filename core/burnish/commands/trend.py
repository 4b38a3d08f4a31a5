"""`burnish trend`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from burnish.commands.output import check_output, show, warn

app = typer.Typer(add_completion=False)


@app.command()
def trend(
    folder: Annotated[Path, typer.Argument(help="A folder in a git repository.")] = Path(),
    points: Annotated[int, typer.Option(min=1, metavar="N", help="Periods to go back.")] = 52,
    every: Annotated[Literal["day", "week", "month"], typer.Option(help="The period.")] = "week",
    form: Annotated[
        Literal["text", "json", "html"], typer.Option("--format", help="Of the report.")
    ] = "text",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the report to a file.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Worker processes.")] = None,
) -> None:
    """Score past commits, and rank the poor functions that change often."""
    from burnish.project.batches import Effort
    from burnish.reports.progress import progress_bar
    from burnish.reports.trend import render_json, render_text
    from burnish.reports.trend_html import render_html
    from burnish.trend import history

    check_output(output)
    with progress_bar("commits") as progress:
        result = history.trend(folder, every, points, Effort(jobs, progress=progress))
    show({"text": render_text, "json": render_json, "html": render_html}[form](result), output)
    if result.is_cut_short:
        warn("this clone is shallow, so the trend may be cut short. Run `git fetch --unshallow`.")
