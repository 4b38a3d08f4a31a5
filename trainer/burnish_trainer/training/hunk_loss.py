"""GRPO and supervised fine-tuning on a whole hunk, from one pass of the model.

The server shows the likeliest words for as long as their probability stays over a threshold. The
policy here is that rule with the threshold drawn at random, so its action is where to stop, or
silence. A group is many ways to type one line, and costs no more of the model's time than one.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Any

import torch

from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.data.hunk_examples import HunkExample, Line
from burnish_trainer.recipe import Recipe
from burnish_trainer.rewards.episodes import LineTask
from burnish_trainer.rewards.functions import Rewards, line_qualities
from burnish_trainer.rewards.stops import Look, looks_along
from burnish_trainer.training.predictions import Predictions, predict

# Both losses are sums, so that a hunk counts by its size. These bring them near 1.
_TOKENS_A_STEP = 400
_KEYS_A_TOKEN = 5
# Where every choice is surer than this, a group would have no spread.
_SURE = 0.99
_TINY = 1e-6


@dataclass(frozen=True)
class HunkLoss:
    """`surprise` is the mean cross-entropy of its lines, and `earned` what the samples got."""

    loss: torch.Tensor
    surprise: float
    earned: list[Rewards]


@lru_cache(maxsize=4096)
def lines_to_learn(example: HunkExample) -> dict[Line, float]:
    """Those that could be judged, each with its quality."""
    qualities = line_qualities(example.hunk, example.start)
    return {line: qualities[line.number] for line in example.lines if line.number in qualities}


def hunk_loss(
    model: Any, example: HunkExample, vocabulary: Vocabulary, recipe: Recipe, *, supervised: bool
) -> HunkLoss:
    """In the `supervised` part all clean lines are taught, and after it those of `add_kept`."""
    lines = lines_to_learn(example)
    found = predict(model, example.tokens, [line.tokens for line in lines], vocabulary)
    taught = [
        quality == 1 and _is_written(line) and (supervised or _is_added(line, recipe.add_kept))
        for line, quality in lines.items()
    ]
    # Most text cannot be foreseen, so with a `focus` a token counts by how near the model is to it.
    focus = found.by_token([0.0 if _is_habit(line) else recipe.focus for line in lines])
    weights = found.by_token(taught) * (found.own.detach() * focus).exp()
    loss, earned = -(weights * found.own).sum(), list[Rewards]()
    if not supervised:
        policy_loss, earned = _policy_loss(found, lines, recipe)
        loss = loss + policy_loss / _KEYS_A_TOKEN
    return HunkLoss(loss / _TOKENS_A_STEP, -found.own.mean().item(), earned)


def _is_written(line: Line) -> bool:
    """Where the user only refused a suggestion, the line may be far from finished."""
    return line.task is None or bool(line.task.kept)


def _is_habit(line: Line) -> bool:
    return bool(line.task and line.task.habit)


def _is_added(line: Line, when: str) -> bool:
    return when == "always" or (when == "recurring" and _is_habit(line))


def _policy_loss(
    found: Predictions, lines: dict[Line, float], recipe: Recipe
) -> tuple[torch.Tensor, list[Rewards]]:
    """Advantages are not scaled by their spread, as in Dr. GRPO: a key is a key on any line."""
    looks = [looks_along(line) for line in found.lines]
    reach = _reach(found.scores_of(looks), recipe.temperature)
    # torch's state is in the checkpoint, so a resumed run draws the same.
    chance, chances = random.Random(int(torch.randint(2**62, ()))), iter(reach.tolist())
    actions: list[tuple[int, int]] = []
    advantages: list[float] = []
    earned: list[Rewards] = []
    first = 0
    for (line, quality), its_looks in zip(lines.items(), looks, strict=True):
        its_reach = [[next(chances) for _ in look.stops] for look in its_looks]
        task = LineTask(its_looks, its_reach, quality, line.task.turned_down if line.task else "")
        is_open = any(1 - _SURE < it < _SURE for each in its_reach for it in each)
        group = [task.sample(chance) for _ in range(recipe.samples if is_open else 1)]
        totals = [episode.earned.total(recipe.rewards) for episode in group]
        bounds, mean = list(_bounds(its_looks, first)), fmean(totals)
        for episode, total in zip(group, totals, strict=True):
            actions += [bounds[number][count] for number, count in episode.actions]
            advantages += [(total - mean) / len(group)] * len(episode.actions)
        earned += [episode.earned for episode in group] * (recipe.samples // len(group))
        first += sum(len(look.stops) for look in its_looks)
    reached, missed = torch.tensor(actions, dtype=torch.long).view(-1, 2).T
    reach = torch.cat([reach, reach.new_tensor([1, 0])])
    log_probabilities = (reach[reached] - reach[missed]).clamp(min=_TINY).log()
    return -(reach.new_tensor(advantages) * log_probabilities).sum(), earned


def _reach(scores: torch.Tensor, temperature: float) -> torch.Tensor:
    """The chance that a threshold is under each log-probability. Its log-odds are logistic."""
    odds = scores - (-scores.expm1()).clamp(min=_TINY).log()
    return (
        (odds - math.log(DEFAULT_CONFIDENCE / (1 - DEFAULT_CONFIDENCE))) / temperature
    ).sigmoid()


def _bounds(looks: Sequence[Look], first: int) -> Iterator[list[tuple[int, int]]]:
    """For each action of each look, the last stop that it reaches and the first that it does not.

    They index the chances, which end with a 1 for silence and a 0 for what is past the last stop.
    """
    for look in looks:
        stops = range(first, first := first + len(look.stops))
        yield list(zip([-2, *stops], [*stops, -1], strict=True))
