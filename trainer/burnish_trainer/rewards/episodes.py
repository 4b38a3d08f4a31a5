"""A sample of a personal run: the typist writes one line, and the policy says where to stop.

It earns the keys saved, less the wrong characters shown. The whole line counts, as a suggestion
that stops early loses little if the next one takes up the rest.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from burnish_trainer.rewards.functions import Rewards
from burnish_trainer.rewards.stops import Look

# A wrong suggestion is broken off at its first wrong token. Shown, it runs on about this far.
_RUN_ON = 8
_SURE = 0.99


@dataclass(frozen=True)
class Episode:
    """`actions` has each look that was taken, by its number, and how many stops it went past.

    None of them is silence.
    """

    actions: tuple[tuple[int, int], ...]
    earned: Rewards


@dataclass(frozen=True)
class LineTask:
    """`reach` is the chance, at each look, that the suggestion goes as far as each stop.

    `quality` is 1 unless the line has a weakness. `refused` is what the user turned down on it.
    """

    looks: Sequence[Look]
    reach: Sequence[Sequence[float]]
    quality: float
    refused: str = ""

    def group(self, size: int, chance: random.Random) -> list[Episode]:
        """Where every choice is sure the rewards would not differ, so one sample stands for all."""
        if any(1 - _SURE < it < _SURE for reach in self.reach for it in reach):
            return [self.sample(chance) for _ in range(size)]
        return [self.sample(chance)] * size

    def sample(self, chance: random.Random) -> Episode:
        """One way that the typing could go."""
        actions, saved, wrong, free_from = [], 0, 0, (0, False)
        for number, (look, reach) in enumerate(zip(self.looks, self.reach, strict=True)):
            if (look.token, look.is_hinted) < free_from:
                continue
            drawn = chance.random()
            count = sum(drawn < it for it in reach)
            actions.append((number, count))
            if count and (stop := look.stops[count - 1]).is_right:
                saved, free_from = saved + stop.keys - 1, (stop.end, False)
            elif count:
                # It stays on the screen until the token where it goes wrong is begun.
                wrong += max(stop.keys + _RUN_ON, len(self.refused))
                free_from = (stop.end - (not stop.ends_word), True)
        return Episode(tuple(actions), self._earned(saved, wrong))

    def _earned(self, saved: int, wrong: int) -> Rewards:
        """Repeating the user's weakness saves nothing, and costs by how grave it is."""
        return Rewards(None, saved * (self.quality == 1) - wrong, saved * (self.quality - 1))
