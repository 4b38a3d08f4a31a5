"""`burnish train`."""

from contextlib import closing
from enum import StrEnum
from typing import Annotated

import typer

from burnish.extras import require_extra

app = typer.Typer(add_completion=False)


class ProgressFormat(StrEnum):
    """How progress is written to stderr."""

    TEXT = "text"
    JSON = "json"


@app.command()
def train(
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
    progress: Annotated[
        ProgressFormat, typer.Option(help="json writes one object a line to stderr.")
    ] = ProgressFormat.TEXT,
) -> None:
    """Tune the model with GRPO, and serve the result if it wins on held-out places."""
    require_extra("train")
    from burnish.system.priority import give_way

    give_way()
    from burnish_trainer.progress import JsonProgress, Progress, TextProgress
    from burnish_trainer.run import pipeline

    request = pipeline.TrainingRequest(recipe, minutes, steps, resume)
    reporter: Progress = JsonProgress() if progress is ProgressFormat.JSON else TextProgress()
    with closing(reporter):
        sentence = pipeline.train(request, reporter)
    if sentence:
        print(sentence)
