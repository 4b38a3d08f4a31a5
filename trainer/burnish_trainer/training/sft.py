"""The losses beside TRL's: supervised fine-tuning, that of whole hunks, and a KL penalty."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from statistics import fmean
from typing import Any

import torch
from torch.nn.functional import cross_entropy, kl_div

from burnish_trainer.data.hunk_examples import HunkExample
from burnish_trainer.training.examples import SupervisedExample
from burnish_trainer.training.grpo import SharedPromptTrainer
from burnish_trainer.training.hunk_loss import hunk_loss, lines_to_learn
from burnish_trainer.training.prefix_tree import PrefixTree
from burnish_trainer.training.rollout import Rollout

_KL_WEIGHT = 3.0
_REFERENCE_TEXTS_A_STEP = 2

# An example, and the index of one of its tokens.
_Spot = tuple[SupervisedExample, int]


class SupervisedGRPOTrainer(SharedPromptTrainer):
    """A batch of problems is GRPO's while not `is_supervised`. One of hunks is `hunk_loss`'s.

    Each step also pays the recipe's `hold` times its KL on a few of the `reference_texts`.
    """

    def __init__(
        self,
        rollout: Rollout,
        is_supervised: Callable[[], bool],
        reference_texts: Iterable[SupervisedExample],
        **options: Any,
    ) -> None:
        super().__init__(rollout_func=rollout, **options)
        self._rollout = rollout
        self._is_supervised = is_supervised
        turns = self.args.max_steps * self.args.world_size
        self._reference_texts = list(islice(reference_texts, turns * _REFERENCE_TEXTS_A_STEP))

    def supervised_examples(self, prompts: Sequence[str]) -> Sequence[object] | None:
        if hunks := self._rollout.hunks(prompts):
            return list(filter(lines_to_learn, hunks))
        return self._rollout.examples(prompts) if self._is_supervised() else None

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **options: Any) -> Any:
        """GRPO's loss or that of the examples, and the KL penalty."""
        unwrapped = self.accelerator.unwrap_model(model)
        if "examples" not in inputs:
            loss = super().compute_loss(model, inputs, *others, **options)
        elif any(isinstance(it, HunkExample) for it in inputs["examples"]):
            loss = self._hunks_loss(model, inputs["examples"])
        else:
            with self.accelerator.autocast():
                loss = supervised_loss(model, unwrapped, inputs["examples"])
        if not (self._reference_texts and self.learns):
            return loss
        with self.accelerator.autocast():
            kl = mean_kl(unwrapped, self._next_reference_texts())
        self.log_figure("reference_kl", kl.item())
        return loss + self._rollout.recipe.hold * kl

    def _hunks_loss(self, model: Any, hunks: Sequence[HunkExample]) -> torch.Tensor:
        """All but the last go through their backward pass here, so memory holds one at a time."""
        total = 0.0
        for hunk in hunks[:-1]:
            with self.accelerator.no_sync(model):
                self.accelerator.backward(loss := self._hunk_loss(model, hunk) / len(hunks))
            total += loss.item()
        return self._hunk_loss(model, hunks[-1]) / len(hunks) + total

    def _hunk_loss(self, model: Any, hunk: HunkExample) -> torch.Tensor:
        vocabulary, recipe = self._rollout.vocabulary, self._rollout.recipe
        found = hunk_loss(model, hunk, vocabulary, recipe, supervised=self._is_supervised())
        if not found.earned:
            self.log_figure("imitation_loss", found.surprise)
            return found.loss
        self.log_figure("reward", fmean(it.total(recipe.rewards) for it in found.earned))
        for name in ("correctness", "quality"):
            self.log_figure(f"rewards/{name}/mean", fmean(getattr(it, name) for it in found.earned))
        return found.loss

    def _next_reference_texts(self) -> list[SupervisedExample]:
        turn = self.state.global_step * self.args.world_size + self.args.process_index
        numbers = range(turn * _REFERENCE_TEXTS_A_STEP, (turn + 1) * _REFERENCE_TEXTS_A_STEP)
        return [self._reference_texts[number % len(self._reference_texts)] for number in numbers]


def mean_kl(model: Any, examples: Sequence[SupervisedExample]) -> torch.Tensor:
    """The mean KL from the base model, at the examples' `kl_at`."""
    kl_at = [(example, at) for example in examples for at in example.kl_at]
    base = _base_predictions(model, kl_at)
    return kl_div(_predictions(model, kl_at), base, reduction="batchmean", log_target=True)


def supervised_loss(
    model: Any, unwrapped: Any, examples: Sequence[SupervisedExample]
) -> torch.Tensor:
    """The cross-entropy at the target tokens, and the KL from the base model around them."""
    # A process with nothing to learn must still run a backward pass, as the others wait for it.
    examples = examples or [SupervisedExample((0, 0), range(1, 2), weight=0.0)]
    targets = [(example, at) for example in examples for at in example.targets]
    kl_at = [(example, at) for example in examples for at in example.kl_at]
    base = _base_predictions(unwrapped, kl_at) if kl_at else None
    own = _predictions(model, targets + kl_at)
    tokens = torch.tensor([example.tokens[at] for example, at in targets], device=own.device)
    by_token = cross_entropy(own[: len(targets)], tokens, reduction="none")
    loss = (by_token * own.new_tensor([example.weight for example, _ in targets])).sum()
    if base is not None:
        kl = kl_div(own[len(targets) :], base, reduction="sum", log_target=True)
        loss = loss + _KL_WEIGHT * kl
    return loss / max(1.0, sum(example.weight for example, _ in targets))


def _base_predictions(model: Any, spots: Sequence[_Spot]) -> torch.Tensor:
    with torch.no_grad(), model.disable_adapter():
        return _predictions(model, spots)


def _predictions(model: Any, spots: Sequence[_Spot]) -> torch.Tensor:
    """The log-probabilities of what stands at each spot, given the tokens before it."""
    tree = PrefixTree()
    paths = {}
    for example in dict.fromkeys(example for example, _ in spots):
        first = min([*example.targets, *example.kl_at])
        path = paths[example] = {first: tree.add_prompt(example.tokens[:first])}
        for at in range(first, len(example.tokens) - 1):
            path[at + 1] = tree.add_token(path[at], example.tokens[at])
    wanted = [paths[example][at] for example, at in spots]
    return tree.run(model, wanted, goes_on=False).float().log_softmax(-1)
