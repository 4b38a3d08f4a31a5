"""A comparison as lines of text."""

from collections.abc import Iterator, Sequence

from burnish.wording import counted
from burnish_trainer.data.split import MIN_HELD_OUT
from burnish_trainer.evaluation.comparison import Comparison, Subset
from burnish_trainer.evaluation.figures import Figure
from burnish_trainer.evaluation.options import TaskSet
from burnish_trainer.reporting.excerpts import filled_lines, gap_lines

_TITLES = {
    TaskSet.HOLES: "Held-out fill-in tasks",
    TaskSet.WEAK: "Tasks that invite a weakness",
    TaskSet.EXAMS: "Fill-in tasks of the test split",
    TaskSet.WHOLE: "Whole functions",
    TaskSet.FRESH: "Whole functions of the second test split",
    TaskSet.HUMANEVAL: "HumanEval",
    TaskSet.HUMANEVAL_HOLES: "One-line fill-in tasks in HumanEval",
    TaskSet.FEEDBACK: "Held-out feedback",
}


def table_lines(comparison: Comparison) -> Iterator[str]:
    """For each group of tasks, a table of each candidate against the first."""
    names = [candidate.name for candidate in comparison.candidates]
    tasks = comparison.selection.tasks
    for group in comparison.groups():
        yield _heading(group, TaskSet.WEAK if group.name == "weak" else tasks)
        for number in range(1, len(names)) or [0]:
            yield from ["", *_aligned(_cells(group, names, number))]
        yield ""
    if not comparison.tested and tasks is not TaskSet.FEEDBACK:
        yield "No test was run, as there is no sandbox. Closeness to the clean text stands in."
    if len(names) > 1:
        yield f"* The interval leaves out zero. An interval needs {MIN_HELD_OUT} problems."


def sample_lines(comparison: Comparison) -> Iterator[str]:
    """Each task, with what belongs there and what each candidate wrote."""
    for row in comparison.rows:
        task = row.task
        yield f"== {task.id}" + (" (invites a weakness)" if task.rejected else "")
        yield from gap_lines(task.context)
        yield "-- reference" if task.tests else "-- kept"
        yield from filled_lines(task.context, task.kept)
        for candidate, result in zip(comparison.candidates, row.measured, strict=True):
            yield f"-- {candidate.name}: {result.summary}"
            yield from filled_lines(task.context, result.text)
        yield ""


def _heading(group: Subset, tasks: TaskSet) -> str:
    size = counted(len(group.rows), "task")
    if tasks is not TaskSet.FEEDBACK:
        size += f" of {counted(group.problems, 'problem')}"
    unjudged = f", {group.unjudged} not judged" if group.unjudged else ""
    return f"{_TITLES[tasks]}: {size}{unjudged}"


def _cells(group: Subset, names: Sequence[str], number: int) -> list[list[str]]:
    rows = [["", names[0], names[number], "change", "95% interval", ""]]
    for measure, figures in group.figures.items():
        first, own, digits = figures[0], figures[number], measure.digits
        values = [_number(it.value, f".{digits}f") for it in (first, own)]
        rows.append([measure.label, *values, *_change(own, f"+z.{digits}f")])
    return rows if number else [row[:2] for row in rows]


def _change(figure: Figure, form: str) -> list[str]:
    if figure.low is None or figure.high is None:
        return [_number(figure.change, form), "-", ""]
    is_clear = round(figure.low, 9) > 0 or round(figure.high, 9) < 0
    interval = f"{figure.low:{form}} to {figure.high:{form}}"
    return [_number(figure.change, form), interval, "*" * is_clear]


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        yield "  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
