"""What differs between the kinds of run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.registry.adapters import Adapter
from burnish_server.models.choice import Model
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.candidates import CandidateModel, registered
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.functions import Rewards
from burnish_trainer.sandbox import Sandbox


@dataclass(frozen=True)
class NewAdapter:
    """An adapter at the gate, as the GGUF file that would be served."""

    model: Model
    gguf: Path
    completer: Completer

    def beside(self, baseline: Adapter | None, where: str) -> list[CandidateModel]:
        """The baseline, or else the base model, and then this adapter at the same threshold."""
        bare = CandidateModel("the base model", self.model)
        old = registered(baseline, self.model) if baseline else bare
        self.completer.progress.say("judging", f"Comparing it with {old.name} on {where}.")
        return [old, replace(old, name="the new adapter", adapter=self.gguf, is_draft=True)]


class RunKind(ABC):
    """A run that `is_personal` learns from the user's records.

    It goes on from the active adapter, in batches of neighbouring records, and is the one that a
    schedule repeats.
    """

    is_personal: bool
    samples_a_step: int

    @abstractmethod
    def split(
        self, recipe: Recipe, seen: Set[str], sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        """The tasks to train on and to hold out. The adapter to go on from has `seen` some."""

    @abstractmethod
    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        """By id, those of a run's tasks that are still there."""

    @abstractmethod
    def held_out_from(self, seen: Set[str], progress: Progress) -> list[Task]:
        """The tasks here to judge an adapter on that has `seen` some elsewhere."""

    @abstractmethod
    def rewards(self, task: Task, texts: Sequence[str], sandbox: Sandbox | None) -> list[Rewards]:
        """What each sample of a group earns."""

    @abstractmethod
    def gate(self, new: NewAdapter, baseline: Adapter | None, tasks: Sequence[Task]) -> Decision:
        """Whether the new adapter beats the baseline on tasks that neither has seen."""

    @abstractmethod
    def may_replace(self, active: Adapter) -> bool:
        """Whether an adapter of this kind that wins takes the active one's place."""
