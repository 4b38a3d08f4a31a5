"""Have candidates complete tasks, and measure what they wrote. `figures.py` compares them."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish_server.suggest.offers import Offers
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.candidates import CandidateModel
from burnish_trainer.evaluation.generation import Completer, shown
from burnish_trainer.evaluation.measurements import Row, measure
from burnish_trainer.progress import counter
from burnish_trainer.sandbox import Sandbox


@dataclass(frozen=True)
class Evaluator:
    """With no `sandbox`, closeness to the right text stands in for tests."""

    completer: Completer
    sandbox: Sandbox | None

    def evaluate(self, candidates: Sequence[CandidateModel], tasks: Sequence[Task]) -> list[Row]:
        """A row for each task, with each candidate at its own threshold."""
        thresholds = [[it.threshold] * len(tasks) for it in candidates]
        return self.measure(tasks, self.completer.complete(candidates, tasks), thresholds)

    def measure(
        self,
        tasks: Sequence[Task],
        written: Sequence[Sequence[Offers]],
        thresholds: Sequence[Sequence[float]],
    ) -> list[Row]:
        """For each candidate there is what it wrote, and its threshold, at each task."""
        self.completer.progress.close()
        advance = counter(self.completer.progress, "judging", len(tasks))
        rows = []
        for at, task in enumerate(tasks):
            texts = [shown(task, a[at], b[at]) for a, b in zip(written, thresholds, strict=True)]
            rows.append(measure(task, texts, [it[at].likeliest for it in written], self.sandbox))
            advance()
        return rows
