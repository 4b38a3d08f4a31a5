"""What each candidate writes for each task, greedily, in the serving engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from burnish.prompt.build import Prompt
from burnish.prompt.calibration import MIN_THRESHOLD
from burnish_server.inference.engine import Engine
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.tuning import Tuning, untuned, with_overrides
from burnish_server.models.choice import Model
from burnish_server.suggest.generate import generate
from burnish_server.suggest.offers import Offers, offers
from burnish_trainer.data.prompts import prompts_for
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.bodies import write_body
from burnish_trainer.evaluation.cache import CompletionCache
from burnish_trainer.evaluation.candidates import CandidateModel
from burnish_trainer.progress import Progress, counter

# A CPU's usual budget would cut the signature off HumanEval's longest prompts.
_WHOLE_PROMPT_TOKENS = 1024


@dataclass(frozen=True)
class Completer:
    """`threads` is None for one a core, and `prompt_tokens` for the prompt that would be served."""

    progress: Progress
    threads: int | None = None
    prompt_tokens: int | None = None

    def complete(
        self, candidates: Sequence[CandidateModel], tasks: Sequence[Task]
    ) -> list[list[Offers]]:
        """For each candidate, what it offers at each task. What is cached is not written again."""
        caches = [CompletionCache(it, self.prompt_tokens) for it in candidates]
        columns = [{it: found for it in tasks if (found := cache.get(it))} for cache in caches]
        steps = sum(task not in column for column in columns for task in tasks)
        advance = counter(self.progress, "judging", steps)
        for candidate, cache, column in zip(candidates, caches, columns, strict=True):
            if missing := [task for task in tasks if task not in column]:
                said = f"{candidate.name!r} writes {len(missing)} completions."
                self.progress.say("judging", said)
                for task, written in self._written(candidate, missing):
                    column[task] = written
                    cache.put(task, written.likeliest)
                    advance()
        return [[column[task] for task in tasks] for column in columns]

    def engine(self, model: Model) -> Engine:
        """The serving engine, with no adapter yet."""
        return Engine(model.gguf, self._tune)

    def _written(
        self, candidate: CandidateModel, tasks: Sequence[Task]
    ) -> Iterator[tuple[Task, Offers]]:
        limit = _WHOLE_PROMPT_TOKENS if tasks[0].is_whole else self.prompt_tokens
        with self.engine(candidate.model) as engine:
            engine.use_adapter(candidate.adapter)
            prompts = zip(tasks, prompts_for(tasks, engine.vocabulary, limit), strict=True)
            # Sorted, each prompt follows the one that leaves it the most in the KV cache.
            for task, prompt in sorted(prompts, key=lambda pair: pair[1].tokens):
                yield task, _write(engine, task, prompt)

    def _tune(self, model: LoadedModel) -> Tuning:
        return with_overrides(untuned(model), threads=self.threads, budget=None)


def _write(engine: Engine, task: Task, prompt: Prompt) -> Offers:
    if not task.tests:
        return offers(engine, prompt, MIN_THRESHOLD)
    return Offers(write_body(engine, prompt) if task.is_whole else generate(engine, prompt).text)


def shown(task: Task, written: Offers, threshold: float) -> str:
    """A problem's gap must be filled. In the user's code, it is what the server would show."""
    return written.likeliest if task.tests else written.at(threshold)
