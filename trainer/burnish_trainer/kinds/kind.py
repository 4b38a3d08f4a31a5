"""What differs between the kinds of run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.prompt.vocabulary import Vocabulary
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish_server.models.choice import Model
from burnish_trainer.data.hunk_examples import HunkExample
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.candidates import CandidateModel, registered
from burnish_trainer.evaluation.gate import Decision
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.sandbox import Sandbox

Item = Task | HunkExample
# The tasks that neither a new adapter nor this baseline has seen.
HeldOut = Callable[[Adapter | None], Sequence[Task]]


@dataclass(frozen=True)
class Scope:
    """The served adapters have `seen` some tasks. A run may be for one `project` alone."""

    seen: Set[str] = frozenset()
    project: str | None = None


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

    It goes on from the adapter that is served, and is the one that a schedule repeats.
    """

    is_personal: bool

    @abstractmethod
    def split(
        self, recipe: Recipe, scope: Scope, sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        """The tasks to train on and to hold out."""

    @abstractmethod
    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        """By id, those of a run's tasks that are still there."""

    @abstractmethod
    def items(self, parts: Split, recipe: Recipe, vocabulary: Vocabulary) -> dict[Item, float]:
        """What a batch is made of, each with its weight: the higher, the sooner it is drawn."""

    @abstractmethod
    def held_out_from(self, seen: Set[str], commits: Set[str], progress: Progress) -> list[Task]:
        """The tasks here to judge an adapter on that has `seen` some, of these `commits`."""

    @abstractmethod
    def judge(self, new: NewAdapter, held_out: HeldOut) -> Decision:
        """Whether the new adapter beats what is served, and where."""


def served_adapters(base: str) -> list[Adapter | None]:
    """Each that the model is served with somewhere. None is the bare model."""
    registry = Registry()
    return [registry.find(id_) for id_ in dict.fromkeys(registry.served(base).values())]


def quality_ancestor(adapter: Adapter | None) -> Adapter | None:
    """Where a line of personal adapters began. None is the bare model, or one that is gone."""
    known = {other.id: other for other in Registry().list()}
    while adapter and adapter.kind == "personal":
        adapter = known.pop(adapter.parent or "", None)
    return adapter
