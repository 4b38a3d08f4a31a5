"""A quality run: learn from problems with unit tests to write code that passes and is clean."""

from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from burnish.prompt.vocabulary import Vocabulary
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish.registry.scope import NO_PROJECT
from burnish_trainer.data import problems
from burnish_trainer.data.problem_tasks import (
    held_out_tasks,
    problem_split,
    sandbox_if_safe,
    whole_functions,
)
from burnish_trainer.data.split import Split
from burnish_trainer.data.tasks import WHOLE, Task, problem_of
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import Decision, decide_on_problems
from burnish_trainer.kinds.kind import (
    HeldOut,
    Item,
    NewAdapter,
    RunKind,
    Scope,
    quality_ancestor,
    served_adapters,
)
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.sandbox import Limits, Sandbox

_KEEPS_PERSONAL = (
    "a quality run does not displace your personal adapter, though it passed the gate "
    "(`burnish adapters list` names it, and `burnish adapters use` serves it)"
)


class QualityRun(RunKind):
    is_personal = False

    def split(
        self, recipe: Recipe, scope: Scope, sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        return problem_split(recipe, sandbox, progress)

    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        own = problems.read_problems(Path(recipe.problems)) if recipe.problems else []
        built_in = problems.builtin_problems() + problems.train_only_problems()
        names = set(map(problem_of, ids))
        chosen = [it for it in built_in + problems.held_out_problems() + own if it.id in names]
        tasks = (
            whole_functions(chosen) if recipe.whole else [t for it in chosen for t in it.fill_ins()]
        )
        return {task.id: task for task in tasks if task.id in ids}

    def items(self, parts: Split, recipe: Recipe, vocabulary: Vocabulary) -> dict[Item, float]:
        return dict.fromkeys(parts.train, 1.0)

    def held_out_from(self, seen: Set[str], commits: Set[str], progress: Progress) -> list[Task]:
        """The other machine may have split the problems differently."""
        names = set(map(problem_of, seen))
        whole = any(id_.endswith(WHOLE) for id_ in seen)
        return [task for task in held_out_tasks(whole=whole) if task.problem not in names]

    def judge(self, new: NewAdapter, held_out: HeldOut) -> Decision:
        """It would be served everywhere, so it does not take a personal adapter's place."""
        baseline = quality_ancestor(Registry().active_in(new.model.name, NO_PROJECT))
        decision = gate(new, baseline, held_out(baseline))
        if any(it and it.kind == "personal" for it in served_adapters(new.model.name)):
            return replace(decision, fault=decision.fault or _KEEPS_PERSONAL)
        return decision


def gate(new: NewAdapter, baseline: Adapter | None, tasks: Sequence[Task]) -> Decision:
    """Whether the new adapter beats the baseline on problems that neither has seen."""
    both = new.beside(baseline, f"{len(tasks)} held-out places")
    with sandbox_if_safe(Limits(), new.completer.progress) as sandbox:
        rows = Evaluator(new.completer, sandbox).evaluate(both, tasks)
    return decide_on_problems(rows, both[0].name)
