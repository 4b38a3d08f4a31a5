"""A personal run: learn from the user's records to write what that user would."""

from collections.abc import Sequence, Set
from dataclasses import replace

from burnish.registry.adapters import Adapter, Registry, records_among
from burnish_trainer.data.problem_tasks import sandbox_if_safe
from burnish_trainer.data.records import NEWEST_USED, feedback_split, feedback_tasks
from burnish_trainer.data.split import MIN_HELD_OUT, Split, split
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import Decision, decide_on_feedback, with_skills_checked
from burnish_trainer.evaluation.threshold import cross_fitted, fit_threshold
from burnish_trainer.kinds.kind import NewAdapter, RunKind
from burnish_trainer.kinds.quality import QualityRun
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.functions import Rewards, reward_group
from burnish_trainer.sandbox import Limits, Sandbox

_PROBLEMS_FOR_SKILLS = 50


class PersonalRun(RunKind):
    is_personal = True
    # Neighbouring records share most of their prompt, so more of them cost little.
    samples_a_step = 96

    def split(
        self, recipe: Recipe, seen: Set[str], sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        return feedback_split(seen)

    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        return {task.id: task for task in feedback_tasks() if task.id in ids}

    def held_out_from(self, seen: Set[str], progress: Progress) -> list[Task]:
        tasks, records = list(feedback_tasks(NEWEST_USED)), records_among(seen)
        if strangers := len(records - {task.id for task in tasks}):
            progress.say(
                "judging",
                f"{strangers:,} of the {len(records):,} records that it or its baseline learned "
                "from are not among those here, so near-duplicates of those cannot be left out.",
            )
        return split(tasks, seen).held_out

    def rewards(self, task: Task, texts: Sequence[str], sandbox: Sandbox | None) -> list[Rewards]:
        """A problem that is replayed earns what it would in a quality run."""
        return (
            QualityRun().rewards(task, texts, sandbox) if task.tests else reward_group(task, texts)
        )

    def gate(self, new: NewAdapter, baseline: Adapter | None, tasks: Sequence[Task]) -> Decision:
        """Judge it as it would be served at the boldest setting, and fit its lowest threshold.

        Each place is judged at a threshold that was fitted on the others, and the one that is kept
        is fitted on all.
        """
        if len(tasks) < MIN_HELD_OUT:
            evidence = (
                f"{len(tasks)} of the records here are unlike each other and new to both adapters, "
                f"and the gate needs {MIN_HELD_OUT}. `burnish adapters use` serves it unjudged"
            )
            return Decision("too few places could be held out", evidence, len(tasks), {})
        both = new.beside(baseline, f"{len(tasks)} held-out places")
        written, present = new.completer.complete(both, tasks), both[0].threshold
        outcomes = [(its, task.kept) for its, task in zip(written[1], tasks, strict=True)]
        thresholds = [[present] * len(tasks), cross_fitted(outcomes, present)]
        rows = Evaluator(new.completer, None).measure(tasks, written, thresholds)
        threshold = fit_threshold(outcomes) or (baseline.threshold if baseline else None)
        decision = replace(decide_on_feedback(rows, both[0].name), threshold=threshold)
        return _skills_checked(decision, new, baseline) if decision.promoted else decision

    def may_replace(self, active: Adapter) -> bool:
        return True


def _skills_checked(decision: Decision, new: NewAdapter, baseline: Adapter | None) -> Decision:
    """Records have no tests, so correctness is checked on held-out problems, a task of each."""
    progress = new.completer.progress
    firsts: dict[str, Task] = {}
    for task in QualityRun().held_out_from(set(), progress):
        firsts.setdefault(task.problem, task)
    tasks = list(firsts.values())[:_PROBLEMS_FOR_SKILLS]
    both = new.beside(_quality_ancestor(baseline), f"{len(tasks)} held-out problems")
    with sandbox_if_safe(Limits(), progress) as sandbox:
        rows = Evaluator(new.completer, sandbox).evaluate(both, tasks)
    return with_skills_checked(decision, rows, both[0].name)


def _quality_ancestor(adapter: Adapter | None) -> Adapter | None:
    """Where a line of personal adapters began. Beside each parent, small losses would add up."""
    known = {other.id: other for other in Registry().list()}
    while adapter and adapter.kind == "personal":
        if adapter.parent and adapter.parent not in known:
            break
        adapter = known.pop(adapter.parent) if adapter.parent else None
    return adapter
