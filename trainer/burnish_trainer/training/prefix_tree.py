"""Token sequences laid out for the model, with every shared start stored once.

The samples of a group share their prompt, and prompts from neighbouring lines of a file share most
of theirs. Each token is a node with a parent. The mask shows a node only its own ancestors, so it
has the values, and the gradients, that it would have in a row of its own.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch

# Attention costs the square of a row's length, so unrelated prompts share a row only up to this.
_SHARED_ROW_TOKENS = 640
_ROOT = -1


class Node(NamedTuple):
    """A token's place in the batch."""

    row: int
    column: int


class _BatchRow:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self.children: dict[tuple[int, int], int] = {}
        self._ancestors: list[np.ndarray] = []

    def append(self, parent: int, token: int) -> int:
        column = len(self.tokens)
        self.tokens.append(token)
        self.depths.append(0 if parent == _ROOT else self.depths[parent] + 1)
        sees = np.zeros(column + 1, dtype=bool)
        if parent != _ROOT:
            sees[: parent + 1] = self._ancestors[parent]
        sees[column] = True
        self._ancestors.append(sees)
        return column

    def extend(self, parent: int, token: int) -> int:
        if (parent, token) not in self.children:
            self.children[parent, token] = self.append(parent, token)
        return self.children[parent, token]

    def lacks(self, tokens: Sequence[int]) -> int:
        """How many of these tokens would be new."""
        column = _ROOT
        for count, token in enumerate(tokens):
            if (column, token) not in self.children:
                return len(tokens) - count
            column = self.children[column, token]
        return 0

    def mask(self, first: int) -> np.ndarray:
        mask = np.zeros((len(self.tokens) - first, len(self.tokens)), dtype=bool)
        for line, sees in zip(mask, self._ancestors[first:], strict=True):
            line[: len(sees)] = sees
        return mask


class PrefixTree:
    """Add prompts, then tokens, and `run` the model on what was added since it last ran."""

    def __init__(self) -> None:
        self._rows: list[_BatchRow] = []
        self._read = 0
        self._cache: object = None

    def add_prompt(self, prompt: Sequence[int]) -> Node:
        """Add a prompt, and give its last token. All prompts come before the first run."""
        fitting = (
            (new, number)
            for number, row in enumerate(self._rows)
            if 2 * (new := row.lacks(prompt)) <= len(prompt)
            or len(row.tokens) + new <= _SHARED_ROW_TOKENS
        )
        _, number = min(fitting, default=(0, len(self._rows)))
        if number == len(self._rows):
            self._rows.append(_BatchRow())
        node = Node(number, _ROOT)
        for token in prompt:
            node = self.add_token(node, token)
        return node

    def add_token(self, parent: Node, token: int) -> Node:
        """The node of this token after `parent`. It is one that the next run will read."""
        row = self._rows[parent.row]
        if row.children.get((parent.column, token), self._read) < self._read:
            del row.children[parent.column, token]
        return Node(parent.row, row.extend(parent.column, token))

    def run(self, model: torch.nn.Module, wanted: Sequence[Node], *, goes_on: bool) -> torch.Tensor:
        """The logits after each wanted node. `goes_on` keeps the cache for another run."""
        if not (goes_on or self._read) and next(model.parameters()).is_cpu:
            return self._row_by_row(model, wanted)
        first, self._read = self._read, max(len(row.tokens) for row in self._rows)
        for row in self._rows:
            for _ in range(self._read - len(row.tokens)):
                row.append(_ROOT, 0)
        output = _forward(model, self._rows, first, wanted, cache=self._cache, use_cache=goes_on)
        self._cache = output.cache if goes_on else None
        logits: torch.Tensor = output.logits
        return logits

    def _row_by_row(self, model: torch.nn.Module, wanted: Sequence[Node]) -> torch.Tensor:
        """A CPU gains nothing from a batch of long rows, and would pay for its padding."""
        order = sorted(range(len(wanted)), key=wanted.__getitem__)
        logits = [
            _forward(
                model, [self._rows[row]], 0, [Node(0, it.column) for it in nodes], use_cache=False
            ).logits
            for row, nodes in groupby(sorted(wanted), key=lambda it: it.row)
        ]
        return torch.cat(logits).index_select(0, torch.tensor(order).argsort())


def _forward(
    model: Any, rows: Sequence[_BatchRow], first: int, wanted: Sequence[Node], **options: Any
) -> Any:
    """The model's output for rows of one length, from the column `first` on."""
    device = next(model.parameters()).device
    numbers, columns = torch.tensor(wanted, device=device).T
    masks = np.stack([row.mask(first) for row in rows])
    # Logits are as wide as the vocabulary, so only the wanted nodes go through the last layer.
    head = getattr(model, "module", model).get_output_embeddings()
    with head.register_forward_pre_hook(lambda _, states: states[0][numbers, columns - first]):
        return model(
            input_ids=torch.tensor([row.tokens[first:] for row in rows], device=device),
            position_ids=torch.tensor([row.depths[first:] for row in rows], device=device),
            attention_mask=torch.from_numpy(masks)[:, None].to(device),
            **options,
        )
