"""`burnish report`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from burnish.commands.printing import say
from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish.system.atomic import write_atomically
from burnish_trainer.evaluation.options import Threads

app = typer.Typer(add_completion=False)


@app.command()
def report(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]", help="Default: newest.")] = None,
    *,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: burnish-run-RUN.html."),
    ] = None,
    samples: Annotated[
        int, typer.Option(min=0, metavar="N", help="Held-out tasks to show. 0 loads no model.")
    ] = 16,
    threads: Threads = None,
) -> None:
    """Write one HTML page of a run: its curves, recipe, verdict and samples."""
    require_extra("serve")
    from burnish_trainer.evaluation.generation import Completer
    from burnish_trainer.progress import TextProgress
    from burnish_trainer.reporting.history import adapter_of, find_run, read_metrics, samples_of
    from burnish_trainer.reporting.page import render

    run = find_run(run_id)
    path = _checked(output or Path(f"burnish-run-{run.id}.html"))
    with closing(TextProgress()) as progress:
        written = samples_of(run, samples, Completer(progress, threads))
    write_atomically(path, render(run, adapter_of(run), read_metrics(run), written))
    if samples and written.reason:
        print(f"The page has no samples. {written.reason}", file=sys.stderr)
    if written.rows and run.kind.is_personal:
        print("The page quotes your code. Read it before you share it.", file=sys.stderr)
    say(str(path))


def _checked(path: Path) -> Path:
    """Before the model runs, and so that no other kind of file is written over."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise BurnishError(f"--output must name an .html file, not {path}.")
    if not path.parent.is_dir():
        raise BurnishError(f"there is no folder {path.parent}. Make it, or give another --output.")
    return path
