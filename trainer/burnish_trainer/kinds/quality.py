"""A quality run: learn from problems with unit tests to write code that passes and is clean."""

from collections.abc import Sequence, Set
from pathlib import Path

from burnish.registry.adapters import Adapter
from burnish_trainer.data import problems
from burnish_trainer.data.problem_tasks import held_out_tasks, problem_split, sandbox_if_safe
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import Task, problem_of
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import Decision, decide_on_problems
from burnish_trainer.kinds.kind import NewAdapter, RunKind
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.functions import Rewards, passes, reward_tested_group
from burnish_trainer.sandbox import Limits, Sandbox


class QualityRun(RunKind):
    is_personal = False
    samples_a_step = 32

    def split(
        self, recipe: Recipe, seen: Set[str], sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        return problem_split(recipe, sandbox, progress)

    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        own = problems.read_problems(Path(recipe.problems)) if recipe.problems else []
        built_in = problems.builtin_problems() + problems.train_only_problems()
        names = set(map(problem_of, ids))
        chosen = (it for it in built_in + problems.held_out_problems() + own if it.id in names)
        return {task.id: task for it in chosen for task in it.fill_ins() if task.id in ids}

    def held_out_from(self, seen: Set[str], progress: Progress) -> list[Task]:
        """The other machine may have split the problems differently."""
        names = set(map(problem_of, seen))
        return [task for task in held_out_tasks() if task.problem not in names]

    def rewards(self, task: Task, texts: Sequence[str], sandbox: Sandbox | None) -> list[Rewards]:
        return reward_tested_group(task, texts, passes(task, texts, sandbox))

    def gate(self, new: NewAdapter, baseline: Adapter | None, tasks: Sequence[Task]) -> Decision:
        both = new.beside(baseline, f"{len(tasks)} held-out places")
        with sandbox_if_safe(Limits(), new.completer.progress) as sandbox:
            rows = Evaluator(new.completer, sandbox).evaluate(both, tasks)
        return decide_on_problems(rows, both[0].name)

    def may_replace(self, active: Adapter) -> bool:
        return active.kind == "quality"
