"""Put a trained adapter through the gate, as it would be served, and into the registry."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.errors import BurnishError
from burnish.store.adapters import Adapter, Registry
from burnish_server.models.choice import Model
from burnish_trainer.export import export
from burnish_trainer.gate import Decision
from burnish_trainer.job import reached
from burnish_trainer.progress import Progress
from burnish_trainer.referee import Referee
from burnish_trainer.runs import Run
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.tasks import Task

_KEEPS_PERSONAL = (
    "a quality run does not displace your personal adapter, though it passed the gate "
    "(`burnish adapters list` names it, and `burnish adapters use` serves it)"
)


@dataclass(frozen=True)
class Contest:
    """A run's adapter against the one that it would replace."""

    run: Run
    model: Model
    held_out: Sequence[Task]
    sandbox: Sandbox | None
    progress: Progress

    def decide(self, gguf: Path, rival: Adapter | None) -> Decision:
        """Compare the adapter in `gguf` with the rival, or with the base model."""
        # The user may have chosen another adapter since the run began.
        seen = set(rival.trained_on if rival else ())
        tasks = [task for task in self.held_out if task.id not in seen]
        if not tasks:
            raise BurnishError(
                "the active adapter has changed, and was trained on all that this run held out. "
                "Go back with `burnish adapters rollback`, then run `burnish train --resume`."
            )
        referee = Referee(self.model, gguf, rival, self.progress, self.run.recipe.prompt_tokens)
        if self.run.recipe.kind == "personal":
            return referee.on_feedback(tasks)
        return referee.on_problems(tasks, self.sandbox)


def promote(checkpoint: Path, contest: Contest) -> Decision:
    """Keep the checkpoint as an adapter, and make it active if it wins."""
    run, model, registry = contest.run, contest.model, Registry()
    active = registry.active(model.name)
    is_protected = active is not None and (active.kind, run.recipe.kind) == ("personal", "quality")
    # Named like a checkpoint, so that what a kill leaves of it is cleared away with them.
    with tempfile.TemporaryDirectory(prefix="checkpoint-draft-", dir=run.folder) as scratch:
        draft = Path(scratch)
        contest.progress.say("exporting", "Exporting the adapter as GGUF.")
        shutil.copy(run.folder / "recipe.toml", draft)
        decision = contest.decide(
            export(checkpoint, model, draft), None if is_protected else active
        )
        if decision.promoted and is_protected:
            decision = replace(decision, fault=_KEEPS_PERSONAL)
        adapter = registry.add(
            draft,
            base=model.name,
            kind=run.recipe.kind,
            parent=run.parent,
            threshold=decision.threshold,
            gate=decision.as_json(),
            trained_on=_trained_on(run),
        )
    run.adapter = adapter.id
    if decision.promoted:
        registry.activate(model.name, adapter.id)
    if adapter.kind == "personal":
        _drop_earlier_refusals(registry, adapter)
    return decision


def _drop_earlier_refusals(registry: Registry, latest: Adapter) -> None:
    """Scheduled runs would fill the disk. An adapter that was ever served stays."""
    spared = {latest.id, *(change.adapter for change in registry.changes())}
    for adapter in registry.list():
        refused = adapter.gate is not None and adapter.gate.get("promoted") is False
        is_rival = (adapter.base, adapter.kind) == (latest.base, latest.kind)
        if refused and is_rival and adapter.id not in spared:
            registry.remove(adapter.id)


def _trained_on(run: Run) -> list[str]:
    """The tasks that the run reached, with those that its parent learned from."""
    return sorted({*run.inherited, *reached(run)})
