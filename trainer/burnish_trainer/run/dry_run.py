"""What a run would train on, and what it would take here. Nothing is stored or downloaded."""

import math
from collections.abc import Iterator
from dataclasses import replace

from burnish.feedback.redaction import redact
from burnish.registry.model_catalogue import CATALOGUE
from burnish.registry.model_choice import current_model
from burnish.wording import counted
from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_server.models.choice import resolve_model
from burnish_server.models.files import is_downloaded
from burnish_trainer.data.records import NEWEST_USED, checked_split, stored_records, tasks_from
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import Task
from burnish_trainer.kinds import KINDS
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.run.mining import History
from burnish_trainer.run.request import TrainingRequest
from burnish_trainer.training.job import lengths_of


def dry_run(request: TrainingRequest, progress: Progress) -> Iterator[str]:
    """The lines to print. Too little data, or too little memory, raises as a run would."""
    name = current_model()
    recipe, scope = request.recipe_for(request.recipe_file(), name), request.scope()
    if request.history:
        parts = checked_split(_after_mining(request.history, progress), scope.seen)
    else:
        parts = KINDS[recipe.kind].split(recipe, scope, None, progress)
    yield (
        f"There is enough data: {counted(len(parts.train), 'task')} to train on, and "
        f"{len(parts.held_out):,} held out for the gate."
    )
    if name is None or (name in CATALOGUE and not is_downloaded(name)):
        yield (
            f"Training stops after {recipe.minutes:g} minutes at most. Its pace and memory depend "
            "on the model, which is not here yet. `burnish models pull` fetches it."
        )
    else:
        yield from _costs(recipe, parts, name, progress)


def _after_mining(history: History, progress: Progress) -> list[Task]:
    """The project's tasks, with those that mining would add."""
    stored = list(stored_records(NEWEST_USED, history.project))
    known = {(it.path, it.time, it.kept) for it in stored}
    new = (
        replace(record, id=f"mined {number}")
        for number, record in enumerate(map(redact, history.records(progress)))
        if (record.path, record.time, record.kept) not in known
    )
    return list(tasks_from(sorted([*stored, *new], key=lambda it: it.time)[-NEWEST_USED:]))


def _costs(recipe: Recipe, parts: Split, name: str, progress: Progress) -> Iterator[str]:
    from burnish_trainer.training.costs import estimate

    gguf = resolve_model(name, progress.for_models()).gguf
    vocabulary = LlamaVocabulary.load(gguf)
    items = KINDS[recipe.kind].items(parts, recipe, vocabulary)
    cost = estimate(recipe, gguf, lengths_of(items, vocabulary, recipe), len(parts.held_out))
    training = min(cost.training_minutes, recipe.minutes)
    yield (
        f"Training {name} on {cost.device} will take about {_minutes(training)} and "
        f"{cost.gigabytes:.1f} GB of memory, and the gate up to {_minutes(cost.gate_minutes)}."
    )
    if cost.training_minutes > recipe.minutes:
        yield (
            f"That is its time limit. All of its steps would take about "
            f"{_minutes(cost.training_minutes)}, which --minutes can allow."
        )


def _minutes(number: float) -> str:
    return counted(math.ceil(number), "minute")
