"""A personal run: learn from the user's records to write what that user would."""

from collections.abc import Sequence, Set
from dataclasses import replace

from burnish.errors import BurnishError
from burnish.prompt.vocabulary import Vocabulary
from burnish.registry.adapter_folder import Adapter, records_among
from burnish.registry.adapters import Registry
from burnish_trainer.data.hunk_examples import hunk_examples
from burnish_trainer.data.problem_tasks import sandbox_if_safe
from burnish_trainer.data.prompts import record_budget
from burnish_trainer.data.records import NEWEST_USED, checked_split, feedback_tasks
from burnish_trainer.data.split import MIN_HELD_OUT, Split, by_project, split
from burnish_trainer.data.tasks import Task, with_habits
from burnish_trainer.evaluation.evaluator import Evaluator
from burnish_trainer.evaluation.gate import (
    Decision,
    decide_on_feedback,
    over_projects,
    with_skills_checked,
)
from burnish_trainer.evaluation.measurements import measure_offered
from burnish_trainer.evaluation.savings import savings
from burnish_trainer.evaluation.sequential import replay_until_clear
from burnish_trainer.evaluation.threshold import fit_threshold
from burnish_trainer.kinds.kind import (
    HeldOut,
    Item,
    NewAdapter,
    RunKind,
    Scope,
    quality_ancestor,
    served_adapters,
)
from burnish_trainer.kinds.quality import QualityRun
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.sandbox import Limits, Sandbox

_PROBLEMS_FOR_SKILLS = 50


class PersonalRun(RunKind):
    is_personal = True

    def split(
        self, recipe: Recipe, scope: Scope, sandbox: Sandbox | None, progress: Progress
    ) -> Split:
        return checked_split(feedback_tasks(NEWEST_USED, scope.project), scope.seen)

    def find_tasks(self, recipe: Recipe, ids: Set[str]) -> dict[str, Task]:
        return {task.id: task for task in feedback_tasks() if task.id in ids}

    def items(self, parts: Split, recipe: Recipe, vocabulary: Vocabulary) -> dict[Item, float]:
        """A run may end by its time, so hunks that are new and teach much tend to come first."""
        budget = record_budget(recipe.prompt_tokens)
        examples = hunk_examples(with_habits(parts.train), parts.held_out, vocabulary, budget)
        if not examples:
            raise BurnishError(
                "none of the records has a line that can be learned: each holds a masked secret. "
                "Keep editing with suggestions on, or use `burnish train --mine REPO`.",
                exit_status=1,
            )
        return {
            example: (example.learned_share * number / len(examples)) ** 2
            for number, example in enumerate(examples, 1)
        }

    def held_out_from(self, seen: Set[str], commits: Set[str], progress: Progress) -> list[Task]:
        tasks, records = feedback_tasks(NEWEST_USED), records_among(seen)
        if strangers := len(records - {task.id for task in tasks}):
            progress.say(
                "judging",
                f"{strangers:,} of the {len(records):,} records that it or its baseline learned "
                "from are not among those here. Their commits are left out of the gate, but their "
                "near-duplicates cannot be.",
            )
        # A record's id comes from its full path, so another clone knows only its commit.
        foreign = commits - {task.cluster for task in tasks if task.id in seen}
        return split(tasks, {*seen, *(it.id for it in tasks if it.cluster in foreign)}).held_out

    def judge(self, new: NewAdapter, held_out: HeldOut) -> Decision:
        """Each project's records set it against the adapter that is served there."""
        base = new.model.name
        comparisons = [
            (project, baseline, tasks)
            for baseline in served_adapters(base)
            for project, tasks in by_project(held_out(baseline)).items()
            if Registry().active_in(base, project) == baseline
        ]
        decisions = {
            project: _gate(new, baseline, tasks)
            for project, baseline, tasks in comparisons
            if len(tasks) >= MIN_HELD_OUT
        }
        if decisions:
            return over_projects(decisions)
        most = max((len(tasks) for *_, tasks in comparisons), default=0)
        evidence = (
            f"{most} of the records of one project are unlike each other and new to both adapters, "
            f"and the gate needs {MIN_HELD_OUT}. `burnish adapters use` serves it unjudged"
        )
        return Decision("too few places could be held out", evidence, most, {})


def _gate(new: NewAdapter, baseline: Adapter | None, tasks: Sequence[Task]) -> Decision:
    """The whole lines that were written give its quality and its lowest threshold."""
    both = new.beside(baseline, f"up to {len(tasks):,} held-out places")
    found = replay_until_clear(both, tasks, new.completer)
    rows = [measure_offered(task, offered) for task, offered in found.lines]
    saved = savings(found.pairs, found.places)
    threshold = fit_threshold([(offered[1], task.kept) for task, offered in found.lines])
    decision = replace(
        decide_on_feedback(saved, found.places, rows, both[0].name),
        threshold=threshold or (baseline.threshold if baseline else None),
    )
    return _skills_checked(decision, new, baseline) if decision.promoted else decision


def _skills_checked(decision: Decision, new: NewAdapter, baseline: Adapter | None) -> Decision:
    """Records have no tests, so correctness is checked on held-out problems, a task of each.

    Beside each parent small losses would add up, so it is set against where its line began.
    """
    firsts: dict[str, Task] = {}
    for task in QualityRun().held_out_from(set(), set(), new.completer.progress):
        firsts.setdefault(task.problem, task)
    tasks = list(firsts.values())[:_PROBLEMS_FOR_SKILLS]
    both = new.beside(quality_ancestor(baseline), f"{len(tasks)} held-out problems")
    with sandbox_if_safe(Limits(), new.completer.progress) as sandbox:
        rows = Evaluator(new.completer, sandbox).evaluate(both, tasks)
    return with_skills_checked(decision, rows, both[0].name)
