"""Put a trained adapter through the gate, as it would be served, and into the registry."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from burnish.errors import BurnishError
from burnish.registry.adapters import Adapter, Kind, Registry, new_id, shipped_for
from burnish_server.models.choice import Model
from burnish_trainer.adapters.export import export
from burnish_trainer.data.records import feedback_split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.progress import Progress
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.job import reached
from burnish_trainer.training.run_folder import Run

_KEEPS_PERSONAL = (
    "a quality run does not displace your personal adapter, though it passed the gate "
    "(`burnish adapters list` names it, and `burnish adapters use` serves it)"
)


@dataclass(frozen=True)
class Trial:
    """A run's adapter against the one that it would replace."""

    run: Run
    model: Model
    held_out: Sequence[Task]
    sandbox: Sandbox | None
    progress: Progress

    def decide(self, gguf: Path, baseline: Adapter | None) -> Decision:
        """Compare the adapter in `gguf` with the baseline, or with the base model."""
        # The user may have chosen another adapter since the run began.
        seen = set(baseline.trained_on if baseline else ())
        tasks = [task for task in self.held_out if task.id not in seen]
        if tasks and self.run.recipe.kind == "personal" and not seen <= set(self.run.inherited):
            # It may have learned from near-duplicates of them, so they are chosen anew.
            tasks = feedback_split({*seen, *_trained_on(self.run)}).held_out
        if not tasks:
            raise BurnishError(
                "the active adapter has changed, and was trained on all that this run held out. "
                "Go back with `burnish adapters rollback`, then run `burnish train --resume`."
            )
        evaluator = Evaluator(
            self.model, gguf, baseline, self.progress, self.run.recipe.prompt_tokens
        )
        if self.run.recipe.kind == "personal":
            return evaluator.on_feedback(tasks)
        return evaluator.on_problems(tasks, self.sandbox)


def promote(checkpoint: Path, trial: Trial) -> Decision:
    """Keep the checkpoint as an adapter, and make it active if it wins.

    After a kill, the run finds the adapter that it has added, and keeps to that verdict.
    """
    registry = Registry()
    adapter = registry.find(trial.run.adapter) or _judged(checkpoint, trial, registry)
    decision = Decision.from_json(adapter.gate or {}, adapter.threshold)
    if decision.promoted and all(change.adapter != adapter.id for change in registry.changes()):
        registry.activate(adapter.base, adapter.id)
    if adapter.kind == "personal":
        _drop_earlier_refusals(registry, adapter)
    return decision


def challenge(base: str, kind: Kind, decide: Callable[[Adapter | None], Decision]) -> Decision:
    """Set a new adapter against the active one. A quality one does not displace a personal one."""
    active = Registry().active(base)
    if active is None or (active.kind, kind) != ("personal", "quality"):
        return decide(active)
    decision = decide(shipped_for(base))
    return replace(decision, fault=decision.fault or _KEEPS_PERSONAL)


def _judged(checkpoint: Path, trial: Trial, registry: Registry) -> Adapter:
    run, model = trial.run, trial.model
    # Named like a checkpoint, so that what a kill leaves of it is cleared away with them.
    with tempfile.TemporaryDirectory(prefix="checkpoint-draft-", dir=run.folder) as scratch:
        draft = Path(scratch)
        trial.progress.say("exporting", "Exporting the adapter as GGUF.")
        shutil.copy(run.folder / "recipe.toml", draft)
        gguf = export(checkpoint, model, draft)
        decision = challenge(model.name, run.recipe.kind, partial(trial.decide, gguf))
        run.adapter = new_id(run.recipe.kind)
        run.save()
        return registry.add(
            draft,
            id_=run.adapter,
            base=model.name,
            kind=run.recipe.kind,
            parent=run.parent,
            threshold=decision.threshold,
            gate=decision.as_json(),
            trained_on=_trained_on(run),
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
    """The tasks that the run reached, with those that its parent learned from."""
    return sorted({*run.inherited, *reached(run)})
