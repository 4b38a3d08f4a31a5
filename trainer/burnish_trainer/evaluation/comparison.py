"""One comparison, from the candidates' names to its figures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from burnish_trainer.evaluation.candidates import CandidateModel, seen_by
from burnish_trainer.evaluation.cases import Selection, select_cases
from burnish_trainer.evaluation.completions import Completer
from burnish_trainer.evaluation.figures import Figure, figures_of
from burnish_trainer.evaluation.measurements import Row, mark_all, sandbox_of
from burnish_trainer.evaluation.measures import Measure, measures_for
from burnish_trainer.evaluation.options import TaskSet


@dataclass(frozen=True)
class Subset:
    """The figures of all tasks, or of those that tempt a weakness."""

    name: str
    rows: Sequence[Row]
    figures: dict[Measure, list[Figure]]

    @property
    def problems(self) -> int:
        """How many problems the tasks were cut from."""
        return len({row.case.problem for row in self.rows})

    @property
    def unjudged(self) -> int:
        """How many tasks lack some candidate's tests or quality, through no fault of its own."""
        return sum(any(None in (it.right, it.quality) for it in row.marks) for row in self.rows)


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
        weak = [row for row in self.rows if row.case.tempts]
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
    candidates: Sequence[CandidateModel], selection: Selection, writer: Completer
) -> Comparison:
    """Have every candidate complete the selected tasks, and judge what they wrote."""
    with sandbox_of(selection.tasks, writer.progress) as sandbox:
        cases = select_cases(selection, seen_by(candidates), sandbox, writer.progress)
        rows = mark_all(cases, writer.complete(candidates, cases), sandbox, writer.progress)
    return Comparison(selection, candidates, rows, tested=sandbox is not None)


def _group_json(group: Subset) -> dict[str, Any]:
    return {
        "tasks": len(group.rows),
        "problems": group.problems,
        "unjudged": group.unjudged,
        "figures": {it.key: list(map(asdict, figures)) for it, figures in group.figures.items()},
    }


def _row_json(row: Row) -> dict[str, Any]:
    task = row.case.task
    return {
        "id": task.id,
        "problem": row.case.problem,
        "weak": row.case.tempts,
        "prefix": task.context.prefix,
        "suffix": task.context.suffix,
        "reference": task.kept,
        "completions": [
            {"text": it.text, "correctness": it.right, "quality": it.quality, "rules": it.rules}
            for it in row.marks
        ],
    }
