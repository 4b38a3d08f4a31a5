"""`burnish eval`."""

from contextlib import closing
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, say, say_json
from burnish.extras import require_extra
from burnish_trainer.evaluation.options import Limit, Names, Problems, Seed, Tasks, TaskSet, Threads

app = typer.Typer(add_completion=False)


@app.command("eval")
def compare(
    names: Names = None,
    *,
    tasks: Tasks = TaskSet.HOLES,
    problems: Problems = None,
    limit: Limit = None,
    seed: Seed = 0,
    samples: Annotated[bool, typer.Option("--samples", help="Print each completion too.")] = False,
    threads: Threads = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare models or adapters on held-out tasks, each against the first."""
    require_extra("serve")
    from burnish_trainer.evaluation.candidates import candidates_named
    from burnish_trainer.evaluation.comparison import evaluate
    from burnish_trainer.evaluation.generation import Completer
    from burnish_trainer.evaluation.selection import Selection
    from burnish_trainer.progress import TextProgress
    from burnish_trainer.reporting.table import sample_lines, table_lines

    selection = Selection(tasks, problems, limit, seed)
    with closing(TextProgress()) as progress, candidates_named(names or []) as candidates:
        comparison = evaluate(candidates, selection, Completer(progress, threads))
    if as_json:
        say_json(comparison.as_json(samples=samples))
    else:
        say(*(sample_lines(comparison) if samples else ()), *table_lines(comparison))
