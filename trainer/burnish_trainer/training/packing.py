"""Log-probabilities of a batch of completions, from one pass over each shared start."""

import torch

from burnish_trainer.training.prefix_tree import Node, PrefixTree


def completion_log_probabilities(
    model: torch.nn.Module, ids: torch.Tensor, mask: torch.Tensor, width: int, temperature: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """The log-probability and the entropy at the last `width` tokens of each row; 0 where masked.

    A row whose completion is wholly masked costs nothing.
    """
    tree = PrefixTree()
    rows = [
        (tuple(tokens[:-width][real[:-width]].tolist()), tokens[-width:][real[-width:]].tolist())
        for tokens, real in zip(ids.cpu(), mask.cpu().bool(), strict=True)
    ]
    ends: dict[tuple[int, ...], Node] = {}
    # For each completion token, the number of the node whose distribution it was drawn from.
    numbers: dict[Node, int] = {}
    sources = torch.zeros(len(ids), width, dtype=torch.long)
    for source, (prompt, completion) in zip(sources, rows, strict=True):
        if completion and prompt not in ends:
            ends[prompt] = tree.add_prompt(prompt)
        path = [ends[prompt]] if completion else []
        for token in completion[:-1]:
            path.append(tree.add_token(path[-1], token))
        source[: len(path)] = torch.tensor([numbers.setdefault(it, len(numbers)) for it in path])
    # A process with nothing to learn must still run a backward pass, as the others wait for it.
    logits = tree.run(model, list(numbers) or [tree.add_prompt([0])], goes_on=False)
    every = (logits.float() / temperature).log_softmax(-1)
    with torch.no_grad():
        entropy = -(every.exp() * every).sum(-1)
    sources, counted = sources.to(ids.device), mask[:, -width:]
    return every[sources, ids[:, -width:]] * counted, entropy[sources] * counted
