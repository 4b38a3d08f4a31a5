"""The typist writes held-out hunks with the serving engine's suggestions, at every threshold."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from burnish.prompt.build import Prompt
from burnish.prompt.calibration import MIN_THRESHOLD
from burnish.prompt.place import place_at
from burnish_server.inference.engine import Engine
from burnish_server.suggest.generate import Step, generate, text_at
from burnish_server.suggest.offers import Offers, offers
from burnish_server.suggest.unasked import MIN_CHARACTERS
from burnish_trainer.data.hunks import Hunk
from burnish_trainer.evaluation.savings import THRESHOLDS, Counts
from burnish_trainer.evaluation.typist import looks, turns

_READ_AHEAD = 100


@dataclass(frozen=True)
class Replayed:
    """`lines` has what is offered at some tasks' own places, by their ids."""

    counts: Counts
    lines: dict[str, Offers]


def replay(engine: Engine, hunks: Sequence[Hunk], budget: int, sampled: Set[str]) -> Replayed:
    """Whole lines take long to write, so that is done only for the `sampled` tasks."""
    each = [_replay_hunk(engine, hunk, budget, sampled) for hunk in hunks]
    lines = {id_: offered for it in each for id_, offered in it.lines.items()}
    return Replayed(np.sum([it.counts for it in each], axis=0), lines)


def _replay_hunk(engine: Engine, hunk: Hunk, budget: int, sampled: Set[str]) -> Replayed:
    first, text = hunk.first_prompt(engine.vocabulary, budget), hunk.text
    starts = {len(task.context.prefix): task.id for task in hunk.tasks if task.id in sampled}
    steps, lines = {}, {}
    offsets = sorted(set(_offsets(hunk)))
    for offset in offsets:
        prompt = hunk.prompt_at(offset, first, engine.vocabulary, budget)
        if place_at(prompt.context.prefix, prompt.context.suffix).at_line_end:
            read_ahead(engine, prompt, text[offset:])
            steps[offset] = generate(engine, prompt, threshold=THRESHOLDS[0]).steps
        if offset in starts:
            lines[starts[offset]] = offers(engine, prompt, MIN_THRESHOLD)
    return Replayed(counts_of(text, offsets, steps), lines)


def read_ahead(engine: Engine, prompt: Prompt, coming: str) -> None:
    """The predictions along what will be typed are needed later, and cost less in one batch."""
    text = prompt.typed.decode(errors="ignore") + coming[:_READ_AHEAD]
    engine.predict(prompt.tokens, lambda: engine.vocabulary.encode(text))


def counts_of(text: str, offsets: Sequence[int], steps: Mapping[int, Sequence[Step]]) -> Counts:
    """What the typist saves and is shown in vain, given the model's steps at each offset."""

    def at(threshold: float) -> tuple[int, int]:
        def shown_at(offset: int) -> str:
            shown = text_at(steps.get(offset, ()), threshold)
            return shown if len(shown) >= MIN_CHARACTERS else ""

        taken = list(turns(text, offsets, shown_at))
        return sum(turn.saved for turn in taken), sum(turn.wrong for turn in taken)

    return np.array(list(map(at, THRESHOLDS)), dtype=float)


def _offsets(hunk: Hunk) -> Iterator[int]:
    for task in hunk.tasks:
        yield from (len(task.context.prefix) + at for at in (0, *looks(task.kept)))
