"""GRPO and supervised fine-tuning on a whole hunk, from one pass of the model.

The server shows the likeliest words for as long as their probability stays over a threshold. The
policy here is that rule with the threshold drawn at random, so its action is where to stop, or
silence. A group is many ways to type one line, and costs no more of the model's time than one.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice, pairwise
from statistics import fmean
from typing import Any

import torch

from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.prompt.vocabulary import Vocabulary
from burnish_trainer.data.hunk_examples import HunkExample, Line
from burnish_trainer.recipe import Recipe, Weights
from burnish_trainer.rewards.episodes import Episode, LineTask
from burnish_trainer.rewards.functions import Rewards, line_qualities
from burnish_trainer.rewards.stops import Look, looks_along
from burnish_trainer.training.predictions import Predictions, predict

# Both losses are sums, so that a hunk counts by its size. These bring them near 1.
_TOKENS_A_STEP = 400
_KEYS_A_TOKEN = 5
_TINY = 1e-6

# The last stop that an action reaches, and the first that it does not. They index the chances of
# all stops, which end with a 1 for silence and a 0 for what is past a look's last stop.
_Action = tuple[int, int]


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
    looks = [looks_along(line) for line in found.lines]
    reach = _reach(found.scores_of(looks), recipe.temperature)
    # torch's state is in the checkpoint, so a resumed run draws the same.
    chance = random.Random(int(torch.randint(2**62, ())))
    tasks = _line_tasks(lines, looks, iter(reach.tolist()))
    groups = [task.group(recipe.samples, chance) for task in tasks]
    advantages: dict[_Action, float] = defaultdict(float)
    for group, actions in zip(groups, _actions(looks), strict=True):
        for episode, advantage in zip(group, _advantages(group, recipe.rewards), strict=True):
            for number, stops in episode.actions:
                advantages[actions[number][stops]] += advantage / len(group)
    reached, missed = torch.tensor(list(advantages), dtype=torch.long).view(-1, 2).T
    reach = torch.cat([reach, reach.new_tensor([1, 0])])
    log_probabilities = (reach[reached] - reach[missed]).clamp(min=_TINY).log()
    loss = -(reach.new_tensor(list(advantages.values())) * log_probabilities).sum()
    return loss, [episode.earned for group in groups for episode in group]


def _line_tasks(
    lines: dict[Line, float], looks: Sequence[Sequence[Look]], reach: Iterator[float]
) -> Iterator[LineTask]:
    for (line, quality), its_looks in zip(lines.items(), looks, strict=True):
        its_reach = [list(islice(reach, len(look.stops))) for look in its_looks]
        yield LineTask(its_looks, its_reach, quality, line.task.turned_down if line.task else "")


def _advantages(group: Sequence[Episode], weights: Weights) -> list[float]:
    """They are not scaled by their spread, as in Dr. GRPO: a key is a key on any line."""
    totals = [episode.earned.total(weights) for episode in group]
    mean = fmean(totals)
    return [total - mean for total in totals]


def _reach(scores: torch.Tensor, temperature: float) -> torch.Tensor:
    """The chance that a threshold is under each log-probability. Its log-odds are logistic."""
    odds = scores - (-scores.expm1()).clamp(min=_TINY).log()
    return (
        (odds - math.log(DEFAULT_CONFIDENCE / (1 - DEFAULT_CONFIDENCE))) / temperature
    ).sigmoid()


def _actions(looks: Sequence[Sequence[Look]]) -> list[list[list[_Action]]]:
    """For each look of each line, its actions: silence, and then each stop."""
    numbers = count()

    def at(look: Look) -> list[_Action]:
        return list(pairwise([-2, *islice(numbers, len(look.stops)), -1]))

    return [list(map(at, line)) for line in looks]
