"""Draw a group of samples for each prompt. Samples that are still alike cost as much as one."""

from collections.abc import Sequence
from typing import Protocol

import torch

from burnish_trainer.training.prefix_tree import PrefixTree


class Growing(Protocol):
    """A sample that is being written, as `burnish.prompt.sample.Sample` is."""

    done: bool

    def allowed(self) -> list[int] | None:
        """The tokens that may come next, or None for any."""

    def push(self, token: int) -> None:
        """Add the next token."""


def sample_groups(
    model: torch.nn.Module,
    prompts: Sequence[Sequence[int]],
    groups: Sequence[Sequence[Growing]],
    temperature: float,
) -> None:
    """Write every sample to its end."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            _write(model, prompts, groups, temperature)
    finally:
        model.train(was_training)


def _write(
    model: torch.nn.Module,
    prompts: Sequence[Sequence[int]],
    groups: Sequence[Sequence[Growing]],
    temperature: float,
) -> None:
    tree = PrefixTree()
    ends = [tree.add_prompt(prompt) for prompt in prompts]
    going = [(sample, end) for group, end in zip(groups, ends, strict=True) for sample in group]
    while going:
        samples, nodes = zip(*going, strict=True)
        tokens = _draw(tree.run(model, nodes, goes_on=True), samples, temperature)
        going = []
        for sample, node, token in zip(samples, nodes, tokens, strict=True):
            sample.push(token)
            if not sample.done:
                going.append((sample, tree.add_token(node, token)))


def _draw(logits: torch.Tensor, samples: Sequence[Growing], temperature: float) -> list[int]:
    scores = logits.float() / temperature
    for row, sample in enumerate(samples):
        if allowed := sample.allowed():
            barred = torch.ones_like(scores[row], dtype=torch.bool)
            barred[allowed] = False
            scores[row].masked_fill_(barred, -torch.inf)
    # `torch.multinomial` draws a number for every token of the vocabulary, which is slow on a CPU.
    totals = scores.softmax(-1).cumsum(-1)
    marks = (1 - torch.rand_like(totals[:, -1:])) * totals[:, -1:]
    tokens: list[int] = torch.searchsorted(totals, marks)[:, 0].tolist()
    return tokens
