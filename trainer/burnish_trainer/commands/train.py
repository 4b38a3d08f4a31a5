"""`burnish train`."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from burnish.commands.printing import say
from burnish.errors import BurnishError
from burnish.extras import require_extra

app = typer.Typer(add_completion=False)


class ProgressFormat(StrEnum):
    """How progress is written to stderr."""

    TEXT = "text"
    JSON = "json"


@app.command()
def train(
    *,
    recipe: Annotated[
        str | None,
        typer.Option(help="personal (the default), quality or a TOML file.", metavar="NAME"),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Stop training after this long.")] = None,
    steps: Annotated[
        int | None, typer.Option(help="Stop training after this many updates.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the last run, from its checkpoint.")
    ] = False,
    mine: Annotated[
        Path | None,
        typer.Option(metavar="REPO", help="Make records from its commits first, and tune for it."),
    ] = None,
    author: Annotated[
        list[str] | None, typer.Option(help="Whose commits to mine. Default: git's user.email.")
    ] = None,
    all_authors: Annotated[bool, typer.Option("--all-authors", help="Mine everyone's.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell of the data, the time and the memory.")
    ] = False,
    progress: Annotated[
        ProgressFormat, typer.Option(help="json writes one object a line to stderr.")
    ] = ProgressFormat.TEXT,
) -> None:
    """Tune the model with GRPO, and serve the result where it wins on held-out places."""
    if (author or all_authors) and not mine:
        raise BurnishError("--author and --all-authors say whose commits to mine. Add --mine REPO.")
    if resume and (mine or dry_run):
        raise BurnishError("--resume keeps the run's own data. Leave out --mine and --dry-run.")
    require_extra("train")
    from burnish.system.priority import give_way

    give_way()
    from burnish_trainer.progress import JsonProgress, Progress, TextProgress
    from burnish_trainer.run import dry_run as planning
    from burnish_trainer.run import pipeline
    from burnish_trainer.run.mining import History
    from burnish_trainer.run.request import TrainingRequest

    history = History(mine, author, all_authors) if mine else None
    request = TrainingRequest(recipe, minutes, steps, resume, history)
    reporter: Progress = JsonProgress() if progress is ProgressFormat.JSON else TextProgress()
    with closing(reporter):
        if dry_run:
            lines = list(planning.dry_run(request, reporter))
        else:
            lines = pipeline.train(request, reporter).splitlines()
    say(*lines)
