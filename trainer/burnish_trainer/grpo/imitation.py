"""The first part of a run, in which steps imitate lessons and nothing is sampled."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn.functional import cross_entropy, kl_div

from burnish_trainer.grpo.forest import Forest
from burnish_trainer.grpo.lessons import Lesson
from burnish_trainer.grpo.trainer import SharedPromptTrainer

_HELD_WEIGHT = 3.0

# A lesson, and the index of one of its tokens.
_Spot = tuple[Lesson, int]


class ImitatingTrainer(SharedPromptTrainer):
    """`lessons_for` takes a batch's prompts. Where it gives None, the step is GRPO's."""

    def __init__(
        self, lessons_for: Callable[[Sequence[str]], list[Lesson] | None], **options: Any
    ) -> None:
        super().__init__(**options)
        self._lessons_for = lessons_for

    def _prepare_inputs(self, generation_batch: Any) -> Any:
        lessons = self._lessons_for([row["prompt"] for row in generation_batch])
        if lessons is None:
            return super()._prepare_inputs(generation_batch)
        counts = self.accelerator.gather(torch.tensor(len(lessons), device=self.accelerator.device))
        self._learns = bool(counts.sum())
        return {"lessons": lessons}

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **options: Any) -> Any:
        """GRPO's loss, or that of the lessons."""
        if "lessons" not in inputs:
            return super().compute_loss(model, inputs, *others, **options)
        with self.accelerator.autocast():
            return imitation_loss(model, self.accelerator.unwrap_model(model), inputs["lessons"])


def imitation_loss(model: Any, unwrapped: Any, lessons: Sequence[Lesson]) -> torch.Tensor:
    """The cross-entropy where tokens are taught, and the KL from the base where they are held."""
    # A process with nothing to learn must still run a backward pass, as the others wait for it.
    lessons = lessons or [Lesson((0, 0), range(1, 2), weight=0.0)]
    taught = [(lesson, at) for lesson in lessons for at in lesson.taught]
    held = [(lesson, at) for lesson in lessons for at in lesson.held]
    if held:
        with torch.no_grad(), unwrapped.disable_adapter():
            base = _predictions(unwrapped, held)
    own = _predictions(model, taught + held)
    tokens = torch.tensor([lesson.tokens[at] for lesson, at in taught], device=own.device)
    by_token = cross_entropy(own[: len(taught)], tokens, reduction="none")
    surprise = torch.stack([it.sum() for it in by_token.split([len(it.taught) for it in lessons])])
    nearness = (-surprise.detach() * own.new_tensor([it.focus for it in lessons])).exp()
    loss = (surprise * nearness * own.new_tensor([it.weight for it in lessons])).sum()
    if held:
        drift = kl_div(own[len(taught) :], base, reduction="sum", log_target=True)
        loss = loss + _HELD_WEIGHT * drift
    return loss / max(1.0, sum(lesson.weight for lesson, _ in taught))


def _predictions(model: Any, spots: Sequence[_Spot]) -> torch.Tensor:
    """The log-probabilities of what stands at each spot, given the tokens before it."""
    forest = Forest()
    paths = {}
    for lesson in dict.fromkeys(lesson for lesson, _ in spots):
        first = min([*lesson.taught, *lesson.held])
        path = paths[lesson] = {first: forest.plant(lesson.tokens[:first])}
        for at in range(first, len(lesson.tokens) - 1):
            path[at + 1] = forest.grow(path[at], lesson.tokens[at])
    wanted = [paths[lesson][at] for lesson, at in spots]
    return forest.run(model, wanted, goes_on=False).float().log_softmax(-1)
