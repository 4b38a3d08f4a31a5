"""The losses beside GRPO's: supervised fine-tuning in a run's first part, and a KL penalty."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import torch
from torch.nn.functional import cross_entropy, kl_div

from burnish_trainer.training.examples import SupervisedExample
from burnish_trainer.training.grpo import SharedPromptTrainer
from burnish_trainer.training.prefix_tree import PrefixTree

_KL_WEIGHT = 3.0
_REFERENCE_TEXTS_A_STEP = 2

# An example, and the index of one of its tokens.
_Spot = tuple[SupervisedExample, int]


class SupervisedGRPOTrainer(SharedPromptTrainer):
    """`examples_for` takes a batch's prompts. Where it gives None, the step is GRPO's.

    Each step of either kind also pays `kl_weight` times its KL on a few of the `reference_texts`.
    """

    def __init__(
        self,
        examples_for: Callable[[Sequence[str]], list[SupervisedExample] | None],
        reference_texts: Iterable[SupervisedExample],
        kl_weight: float,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._examples_for = examples_for
        turns = self.args.max_steps * self.args.world_size
        self._reference_texts = list(islice(reference_texts, turns * _REFERENCE_TEXTS_A_STEP))
        self._kl_weight = kl_weight

    def supervised_examples(self, prompts: Sequence[str]) -> list[SupervisedExample] | None:
        return self._examples_for(prompts)

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **options: Any) -> Any:
        """GRPO's loss or that of the examples, and the KL penalty."""
        unwrapped = self.accelerator.unwrap_model(model)
        if "examples" in inputs:
            with self.accelerator.autocast():
                loss = supervised_loss(model, unwrapped, inputs["examples"])
        else:
            loss = super().compute_loss(model, inputs, *others, **options)
        if not (self._reference_texts and self.learns):
            return loss
        with self.accelerator.autocast():
            kl = mean_kl(unwrapped, self._next_reference_texts())
        self.log_figure("reference_kl", kl.item())
        return loss + self._kl_weight * kl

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
    surprise = torch.stack(
        [it.sum() for it in by_token.split([len(it.targets) for it in examples])]
    )
    nearness = (-surprise.detach() * own.new_tensor([it.focus for it in examples])).exp()
    loss = (surprise * nearness * own.new_tensor([it.weight for it in examples])).sum()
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
