"""One comparison, from the candidates' names to its figures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from burnish_trainer.evaluation.candidates import CandidateModel, seen_by
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.figures import Figure, figures_of
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.evaluation.measurements import Row, sandbox_of
from burnish_trainer.evaluation.measures import Measure, measures_for
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.evaluation.selection import Selection, select_tasks


@dataclass(frozen=True)
class Subset:
    """The figures of all tasks, or of those that tempt a weakness."""

    name: str
    rows: Sequence[Row]
    figures: dict[Measure, list[Figure]]

    @property
    def problems(self) -> int:
        """How many problems the tasks were cut from."""
        return len({row.task.problem for row in self.rows})

    @property
    def unjudged(self) -> int:
        """How many tasks lack some candidate's tests or quality, through no fault of its own."""
        return sum(not row.is_judged for row in self.rows)


@dataclass(frozen=True)
class Comparison:
    """`tested` is false where closeness stood in for tests."""

    selection: Selection
    candidates: Sequence[CandidateModel]
    rows: Sequence[Row]
    tested: bool

    def groups(self) -> list[Subset]:
        """All tasks and, where they are only some of them, those that tempt a weakness."""
        parts = {"all": self.rows}
        weak = [row for row in self.rows if row.task.rejected]
        if weak and self.selection.tasks is not TaskSet.WEAK:
            parts["weak"] = weak
        is_feedback = self.selection.tasks is TaskSet.FEEDBACK
        measures = measures_for(tested=self.tested, feedback=is_feedback)
        return [
            Subset(name, rows, {measure: figures_of(measure, rows) for measure in measures})
            for name, rows in parts.items()
        ]

    def as_json(self, *, samples: bool) -> dict[str, Any]:
        """Each list of figures or of completions is in the order of `candidates`."""
        result = {
            "tasks": self.selection.tasks,
            "limit": self.selection.limit,
            "seed": self.selection.seed,
            "judged_by": "tests" if self.tested else "closeness",
            "contenders": [{"name": it.name, "model": it.model.name} for it in self.candidates],
            "groups": {group.name: _group_json(group) for group in self.groups()},
        }
        return result | ({"samples": [_row_json(row) for row in self.rows]} if samples else {})


def evaluate(
    candidates: Sequence[CandidateModel], selection: Selection, completer: Completer
) -> Comparison:
    """Have every candidate complete the selected tasks, and judge what they wrote."""
    with sandbox_of(selection.tasks, completer.progress) as sandbox:
        tasks = select_tasks(selection, seen_by(candidates), sandbox, completer.progress)
        rows = Evaluator(completer, sandbox).evaluate(candidates, tasks)
    return Comparison(selection, candidates, rows, tested=sandbox is not None)


def _group_json(group: Subset) -> dict[str, Any]:
    return {
        "tasks": len(group.rows),
        "problems": group.problems,
        "unjudged": group.unjudged,
        "figures": {it.key: list(map(asdict, figures)) for it, figures in group.figures.items()},
    }


def _row_json(row: Row) -> dict[str, Any]:
    task = row.task
    return {
        "id": task.id,
        "problem": row.task.problem,
        "weak": bool(row.task.rejected),
        "prefix": task.context.prefix,
        "suffix": task.context.suffix,
        "reference": task.kept,
        "completions": [
            {"text": it.text, "correctness": it.right, "quality": it.quality, "rules": it.rules}
            for it in row.measured
        ],
    }
