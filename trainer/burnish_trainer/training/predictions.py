"""One pass of the model over a text, and what it would have suggested along some lines of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.rewards.stops import Guess, Look, Prediction, first_letter, starts_word


@dataclass(frozen=True)
class Predictions:
    """The tensors hold a log-probability for each token of the `lines`, one line after another.

    That is of the line's `own` token, of the likeliest, of the likeliest once its first letter is
    typed, and of all that would end a word there.
    """

    lines: list[list[Prediction]]
    own: torch.Tensor
    likeliest: torch.Tensor
    hinted: torch.Tensor
    word_ends: torch.Tensor

    def by_token(self, values: Sequence[float]) -> torch.Tensor:
        """A value for each line, spread over its tokens."""
        pairs = zip(values, self.lines, strict=True)
        return self.own.new_tensor([value for value, line in pairs for _ in line])

    def scores_of(self, looks: Sequence[Sequence[Look]]) -> torch.Tensor:
        """The log-probability that the server would give each stop of each line's looks."""
        firsts = accumulate(map(len, self.lines), initial=0)
        rows = [
            (first + look.token, first + stop.end, look.is_hinted, stop.ends_word)
            for first, its_looks in zip(firsts, looks, strict=False)
            for look in its_looks
            for stop in look.stops
        ]
        table = torch.tensor(rows, dtype=torch.long, device=self.own.device).view(-1, 4)
        start, end, is_hinted, ends_word = table.T
        sums = torch.cat([self.own.new_zeros(1), self.likeliest.cumsum(0)])
        hint = is_hinted * (self.hinted - self.likeliest)[start]
        return sums[end] - sums[start] + hint + ends_word * self.word_ends[end * ends_word]


def predict(
    model: Any, tokens: Sequence[int], lines: Sequence[range], vocabulary: Vocabulary
) -> Predictions:
    """`lines` index the tokens."""
    wanted = [at for line in lines for at in line]
    every = _log_probabilities(model, tokens, wanted)
    pieces = [vocabulary.piece(tokens[at]) for at in wanted]
    letters = list(map(first_letter, pieces))
    fitting = [_starting_with(vocabulary, letter) for letter in letters]
    ids = pad_sequence(fitting, batch_first=True, padding_value=-1).to(every.device)
    own = torch.tensor([[tokens[at]] for at in wanted], device=every.device)
    likeliest = every.argmax(-1, keepdim=True)
    # Each gather costs a gradient as large as the logits, so there is one for all three.
    gathered = every.gather(1, torch.cat([own, likeliest, ids.clamp(min=0)], 1))
    hinted, hinted_at = gathered[:, 2:].masked_fill(ids < 0, -torch.inf).log_softmax(-1).max(-1)
    word_ends = every.exp() @ _word_enders(vocabulary, every.size(1)).to(every.device)
    guesses = _guesses(likeliest[:, 0], gathered[:, 1], vocabulary)
    hints = _guesses(ids.gather(1, hinted_at[:, None])[:, 0], hinted, vocabulary)
    found = [
        Prediction(piece, guess, hint if letter else None)
        for piece, guess, hint, letter in zip(pieces, guesses, hints, letters, strict=True)
    ]
    by_line = [found[a:b] for a, b in pairwise(accumulate(map(len, lines), initial=0))]
    ends = word_ends.float().clamp(torch.finfo().tiny, 1).log()
    return Predictions(by_line, gathered[:, 0], gathered[:, 1], hinted, ends)


def _log_probabilities(model: Any, tokens: Sequence[int], wanted: Sequence[int]) -> torch.Tensor:
    device = next(model.parameters()).device
    ids = torch.tensor([tokens[: max(wanted)]], device=device)
    before = torch.tensor(wanted, device=device) - 1
    logits: torch.Tensor = model(input_ids=ids, logits_to_keep=before, use_cache=False).logits
    return logits[0].float().log_softmax(-1)


def _guesses(tokens: torch.Tensor, scores: torch.Tensor, vocabulary: Vocabulary) -> list[Guess]:
    return list(map(Guess, map(vocabulary.piece, tokens.tolist()), scores.tolist()))


@lru_cache(maxsize=128)
def _starting_with(vocabulary: Vocabulary, letter: bytes) -> torch.Tensor:
    return torch.tensor(vocabulary.starting_with(letter) if letter else [0])


@lru_cache(maxsize=1)
def _word_enders(vocabulary: Vocabulary, size: int) -> torch.Tensor:
    return torch.tensor([float(not starts_word(vocabulary.piece(it))) for it in range(size)])
