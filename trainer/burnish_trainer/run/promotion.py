"""Put a trained adapter through the gate, as it would be served, and into the registry."""

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from burnish.registry.adapter_folder import Adapter, new_id
from burnish.registry.adapters import Registry
from burnish_server.models.choice import Model
from burnish_trainer.adapters.export import export
from burnish_trainer.data.records import NEWEST_USED, feedback_tasks
from burnish_trainer.data.split import by_project, split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.kinds.kind import NewAdapter
from burnish_trainer.progress import Progress
from burnish_trainer.training.run_folder import Run


def promote(
    run: Run, checkpoint: Path, model: Model, held_out: Sequence[Task], progress: Progress
) -> Decision:
    """Keep the checkpoint as an adapter, and serve it where it wins.

    After a kill, the run finds the adapter that it has added, and keeps to that verdict.
    """
    registry = Registry()
    adapter = registry.find(run.adapter) or _judged(run, checkpoint, model, held_out, progress)
    decision = Decision.from_json(adapter.gate or {}, adapter.threshold)
    if decision.promoted and all(change.adapter != adapter.id for change in registry.changes()):
        registry.activate(adapter.base, adapter.id, decision.projects)
    if run.kind.is_personal:
        _drop_earlier_refusals(registry, adapter)
    return decision


def unseen_by(run: Run, held_out: Sequence[Task], baseline: Adapter | None) -> list[Task]:
    """The held-out tasks that the baseline has not seen either."""
    # The user may have chosen another adapter since the run began.
    seen = set(baseline.trained_on if baseline else ())
    if not run.kind.is_personal or seen <= set(run.inherited):
        return [task for task in held_out if task.id not in seen]
    # It may have learned from near-duplicates of them, so they are chosen anew.
    return [
        task
        for project in by_project(held_out)
        for task in split(feedback_tasks(NEWEST_USED, project), {*seen, *_trained_on(run)}).held_out
    ]


def _judged(
    run: Run, checkpoint: Path, model: Model, held_out: Sequence[Task], progress: Progress
) -> Adapter:
    # Named like a checkpoint, so that what a kill leaves of it is cleared away with them.
    with tempfile.TemporaryDirectory(prefix="checkpoint-draft-", dir=run.folder) as scratch:
        draft = Path(scratch)
        progress.say("exporting", "Exporting the adapter as GGUF.")
        shutil.copy(run.folder / "recipe.toml", draft)
        completer = Completer(progress, prompt_tokens=run.recipe.prompt_tokens)
        new = NewAdapter(model, export(checkpoint, model, draft), completer)
        decision = run.kind.judge(new, partial(unseen_by, run, held_out))
        run.adapter = new_id(run.recipe.kind)
        run.save()
        return Registry().add(
            draft,
            id_=run.adapter,
            base=model.name,
            kind=run.recipe.kind,
            parent=run.parent,
            threshold=decision.threshold,
            gate=decision.as_json(),
            trained_on=_trained_on(run),
            commits=run.commits,
        )


def _drop_earlier_refusals(registry: Registry, latest: Adapter) -> None:
    """Scheduled runs would fill the disk. An adapter that was ever served stays."""
    spared = {latest.id, *(change.adapter for change in registry.changes())}
    for adapter in registry.list():
        refused = adapter.gate is not None and adapter.gate.get("promoted") is False
        is_same_kind = (adapter.base, adapter.kind) == (latest.base, latest.kind)
        if refused and is_same_kind and adapter.id not in spared:
            registry.remove(adapter.id)


def _trained_on(run: Run) -> list[str]:
    """A run that ended early may have seen any of its tasks in another's window."""
    return sorted({*run.inherited, *run.train})
