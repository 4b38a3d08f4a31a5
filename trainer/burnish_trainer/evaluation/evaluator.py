"""Run a new adapter and its baseline at held-out places, in the serving engine, for the gate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from burnish.prompt.build import Prompt
from burnish.prompt.vocabulary import Vocabulary
from burnish.registry.adapters import Adapter, Registry
from burnish_server.inference.engine import Engine
from burnish_server.models.choice import Model
from burnish_server.suggest.generate import generate
from burnish_server.suggest.offers import Offers, offers
from burnish_server.suggest.suggester import DEFAULT_THRESHOLD
from burnish_trainer.data.problem_tasks import problem_split, sandbox_for
from burnish_trainer.data.prompts import prompt_for, prompts_for
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.gate import (
    Decision,
    Place,
    decide_on_feedback,
    decide_on_problems,
    with_skills_checked,
)
from burnish_trainer.evaluation.threshold import cross_fitted, fit_threshold
from burnish_trainer.progress import Progress, counter
from burnish_trainer.recipe import load_recipe
from burnish_trainer.sandbox import Sandbox

T = TypeVar("T")

_PROBLEMS_FOR_SKILLS = 50


@dataclass(frozen=True)
class Evaluator:
    """`gguf` is the new adapter. With no `baseline`, it is compared with the base model."""

    model: Model
    gguf: Path
    baseline: Adapter | None
    progress: Progress
    prompt_tokens: int | None = None

    def on_problems(self, fill_ins: Sequence[Task], sandbox: Sandbox | None) -> Decision:
        """Judge a quality adapter."""
        self._announce(self.baseline, f"{len(fill_ins)} held-out places")
        return decide_on_problems(
            self._filled(fill_ins, self.baseline), _name(self.baseline), sandbox
        )

    def on_feedback(self, tasks: Sequence[Task]) -> Decision:
        """Judge a personal adapter as it would be served, and fit its threshold.

        Neither adapter may have trained on the tasks. Each place is judged at a threshold that was
        fitted on the others, and the one that is kept is fitted on all.
        """
        self._announce(self.baseline, f"{len(tasks)} held-out places")
        inherited = self.baseline.threshold if self.baseline else None
        present = DEFAULT_THRESHOLD if inherited is None else inherited
        write = partial(offers, lowest=min(present, DEFAULT_THRESHOLD))
        old, new = self._written(tasks, self.baseline, write)
        outcomes = [(its, task.kept) for its, task in zip(new, tasks, strict=True)]
        places = [
            _place(task, (before, present), (after, threshold))
            for task, before, after, threshold in zip(
                tasks, old, new, cross_fitted(outcomes, present), strict=True
            )
        ]
        decision = decide_on_feedback(places, _name(self.baseline))
        decision = replace(decision, threshold=fit_threshold(outcomes) or inherited)
        return self._skills_checked(decision) if decision.promoted else decision

    def _skills_checked(self, decision: Decision) -> Decision:
        """Records have no tests, so correctness is checked on held-out problems, a task of each."""
        recipe, first = load_recipe("quality"), _quality_ancestor(self.baseline)
        with sandbox_for(recipe, self.progress) as sandbox:
            held_out = problem_split(recipe, sandbox, self.progress).held_out
            firsts: dict[str, Task] = {}
            for fill_in in held_out:
                firsts.setdefault(fill_in.tests, fill_in)
            fill_ins = list(firsts.values())[:_PROBLEMS_FOR_SKILLS]
            self._announce(first, f"{len(fill_ins)} held-out problems")
            return with_skills_checked(
                decision, self._filled(fill_ins, first), _name(first), sandbox
            )

    def _filled(self, fill_ins: Sequence[Task], other: Adapter | None) -> list[Place]:
        old, new = self._written(fill_ins, other, lambda engine, at: generate(engine, at).text)
        return [
            Place(fill_in, texts, ()) for fill_in, *texts in zip(fill_ins, old, new, strict=True)
        ]

    def _written(
        self, tasks: Sequence[Task], other: Adapter | None, write: Callable[[Engine, Prompt], T]
    ) -> list[list[T]]:
        """What `other` writes at each place, and then what the new adapter does."""
        if other:
            other.verify()
        advance = counter(self.progress, "judging", 2 * len(tasks))
        columns = []
        with Engine(self.model.gguf) as engine:
            prompts = self._prompts(tasks, engine.vocabulary)
            # Sorted, each prompt follows the one that leaves it the most in the KV cache.
            order = sorted(range(len(tasks)), key=lambda number: prompts[number].tokens)
            for gguf in (other.gguf if other else None, self.gguf):
                engine.use_adapter(gguf)
                column = {}
                for number in order:
                    column[number] = write(engine, prompts[number])
                    advance()
                columns.append([column[number] for number in range(len(tasks))])
        return columns

    def _prompts(self, tasks: Sequence[Task], vocabulary: Vocabulary) -> list[Prompt]:
        """Records follow one another in their files. Each fill-in task is a file of its own."""
        if any(task.tests for task in tasks):
            return [prompt_for(task, vocabulary, self.prompt_tokens) for task in tasks]
        return prompts_for(tasks, vocabulary, self.prompt_tokens)

    def _announce(self, other: Adapter | None, where: str) -> None:
        self.progress.say("judging", f"Comparing it with {_name(other)} on {where}.")


def _place(task: Task, *sides: tuple[Offers, float]) -> Place:
    texts = [its.likeliest for its, _ in sides]
    return Place(task, texts, [its.at(threshold) for its, threshold in sides])


def _name(adapter: Adapter | None) -> str:
    return adapter.id if adapter else "the base model"


def _quality_ancestor(adapter: Adapter | None) -> Adapter | None:
    """Where a line of personal adapters began. Beside each parent, small losses would add up."""
    known = {other.id: other for other in Registry().list()}
    while adapter and adapter.kind == "personal":
        if adapter.parent and adapter.parent not in known:
            break
        adapter = known.pop(adapter.parent) if adapter.parent else None
    return adapter
