"""The losses beside GRPO's: imitating lessons in a run's first part, and holding to the base."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import torch
from torch.nn.functional import cross_entropy, kl_div

from burnish_trainer.training.examples import Lesson
from burnish_trainer.training.grpo import SharedPromptTrainer
from burnish_trainer.training.prefix_tree import Forest

_HELD_WEIGHT = 3.0
_ANCHORS_A_STEP = 2

# A lesson, and the index of one of its tokens.
_Spot = tuple[Lesson, int]


class ImitatingTrainer(SharedPromptTrainer):
    """`lessons_for` takes a batch's prompts. Where it gives None, the step is GRPO's.

    Each step of either kind also pays `hold` times the drift at a few of the `anchors`.
    """

    def __init__(
        self,
        lessons_for: Callable[[Sequence[str]], list[Lesson] | None],
        anchors: Iterable[Lesson],
        hold: float,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._lessons_for = lessons_for
        turns = self.args.max_steps * self.args.world_size
        self._anchors = list(islice(anchors, turns * _ANCHORS_A_STEP))
        self._hold = hold

    def _prepare_inputs(self, generation_batch: Any) -> Any:
        lessons = self._lessons_for([row["prompt"] for row in generation_batch])
        if lessons is None:
            return super()._prepare_inputs(generation_batch)
        counts = self.accelerator.gather(torch.tensor(len(lessons), device=self.accelerator.device))
        self._learns = bool(counts.sum())
        return {"lessons": lessons}

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **options: Any) -> Any:
        """GRPO's loss or that of the lessons, and the cost of drifting."""
        unwrapped = self.accelerator.unwrap_model(model)
        if "lessons" in inputs:
            with self.accelerator.autocast():
                loss = imitation_loss(model, unwrapped, inputs["lessons"])
        else:
            loss = super().compute_loss(model, inputs, *others, **options)
        if not (self._anchors and self._learns):
            return loss
        with self.accelerator.autocast():
            drift = mean_drift(unwrapped, self._next_anchors())
        self._metrics["train"]["drift"].append(drift.item())
        return loss + self._hold * drift

    def _next_anchors(self) -> list[Lesson]:
        turn = self.state.global_step * self.args.world_size + self.args.process_index
        numbers = range(turn * _ANCHORS_A_STEP, (turn + 1) * _ANCHORS_A_STEP)
        return [self._anchors[number % len(self._anchors)] for number in numbers]


def mean_drift(model: Any, lessons: Sequence[Lesson]) -> torch.Tensor:
    """The mean KL from the base model, where the lessons are held."""
    held = [(lesson, at) for lesson in lessons for at in lesson.held]
    base = _base_predictions(model, held)
    return kl_div(_predictions(model, held), base, reduction="batchmean", log_target=True)


def imitation_loss(model: Any, unwrapped: Any, lessons: Sequence[Lesson]) -> torch.Tensor:
    """The cross-entropy where tokens are taught, and the KL from the base where they are held."""
    # A process with nothing to learn must still run a backward pass, as the others wait for it.
    lessons = lessons or [Lesson((0, 0), range(1, 2), weight=0.0)]
    taught = [(lesson, at) for lesson in lessons for at in lesson.taught]
    held = [(lesson, at) for lesson in lessons for at in lesson.held]
    base = _base_predictions(unwrapped, held) if held else None
    own = _predictions(model, taught + held)
    tokens = torch.tensor([lesson.tokens[at] for lesson, at in taught], device=own.device)
    by_token = cross_entropy(own[: len(taught)], tokens, reduction="none")
    surprise = torch.stack([it.sum() for it in by_token.split([len(it.taught) for it in lessons])])
    nearness = (-surprise.detach() * own.new_tensor([it.focus for it in lessons])).exp()
    loss = (surprise * nearness * own.new_tensor([it.weight for it in lessons])).sum()
    if base is not None:
        drift = kl_div(own[len(taught) :], base, reduction="sum", log_target=True)
        loss = loss + _HELD_WEIGHT * drift
    return loss / max(1.0, sum(lesson.weight for lesson, _ in taught))


def _base_predictions(model: Any, spots: Sequence[_Spot]) -> torch.Tensor:
    with torch.no_grad(), model.disable_adapter():
        return _predictions(model, spots)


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
