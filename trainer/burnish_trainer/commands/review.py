"""`burnish review`."""

import io
import random
import sys
from contextlib import closing

import typer

from burnish.commands.printing import say
from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish_trainer.evaluation.options import Limit, Names, Problems, Seed, Tasks, TaskSet, Threads

app = typer.Typer(add_completion=False)


@app.command()
def review(
    names: Names = None,
    *,
    tasks: Tasks = TaskSet.HOLES,
    problems: Problems = None,
    limit: Limit = 60,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Choose between unlabelled completions, then see which model you preferred."""
    require_extra("serve")
    _open_answers()
    from burnish_trainer.evaluation.candidates import candidates_named, seen_by
    from burnish_trainer.evaluation.generation import Completer, shown
    from burnish_trainer.evaluation.selection import Selection, select_tasks
    from burnish_trainer.progress import TextProgress
    from burnish_trainer.reporting.blind import blind_pairs, choices, preference_lines

    selection = Selection(tasks, problems, limit, seed)
    with closing(TextProgress()) as progress, candidates_named(names or []) as candidates:
        if len(candidates) != 2:
            raise BurnishError(
                f"a review takes two candidates, not {len(candidates)}. "
                "Name two, or one to set against the base model."
            )
        chosen_tasks = select_tasks(selection, seen_by(candidates), None, progress)
        columns = Completer(progress, threads).complete(candidates, chosen_tasks)
    texts = [
        [shown(task, its, it.threshold) for its, it in zip(written, candidates, strict=True)]
        for task, *written in zip(chosen_tasks, *columns, strict=True)
    ]
    pairs = blind_pairs(chosen_tasks, texts, random.SystemRandom())
    if not pairs:
        say("They wrote the same for every task. Try a higher --limit, or other --tasks.")
        return
    if same := sum(one.rstrip() == other.rstrip() for one, other in texts):
        say(f"They wrote the same for {same} of {len(chosen_tasks)} tasks, which are skipped.")
    chosen = list(choices(pairs))
    say("", *preference_lines([candidate.name for candidate in candidates], chosen))


def _open_answers() -> None:
    """Before the model runs. A byte that is no text makes a wrong answer, which is asked again."""
    if sys.stdin is None:
        raise BurnishError(
            "a review reads your answers, and stdin is closed. Run it in a terminal."
        )
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
