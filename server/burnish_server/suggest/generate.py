"""One completion for a prompt, and how sure the model is of it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from burnish.prompt.build import Prompt
from burnish.prompt.sample import Sample
from burnish_server.inference.decoding import decode
from burnish_server.inference.engine import Engine
from burnish_server.inference.options import Scores
from burnish_server.inference.sampling import Sampling, draw_index

_VARIED = Sampling(temperature=0.8, top_k=20)


@dataclass(frozen=True)
class Step:
    """A text, and the highest threshold at which it is shown."""

    threshold: float
    text: str


@dataclass(frozen=True)
class Candidate:
    """`confidence` is the probability that the model gives to the whole of the first line.

    `steps` is how the text grew, line by line, each with the probability of all up to its end.
    """

    text: str
    confidence: float
    steps: tuple[Step, ...] = ()

    def cut(self, threshold: float) -> "Candidate":
        """What would have been written at a higher threshold."""
        return replace(self, text=text_at(self.steps, threshold))


def text_at(steps: Sequence[Step], threshold: float) -> str:
    """The text of the last step that reaches the threshold. The steps' own thresholds fall."""
    return next((step.text for step in reversed(steps) if step.threshold >= threshold), "")


def generate(
    engine: Engine, prompt: Prompt, *, threshold: float = 0.0, seed: int | None = None
) -> Candidate:
    """The likeliest completion or, with a seed, a varied one.

    Probability only falls as a text grows, so writing stops as soon as it is under `threshold`.
    The lines before that one are kept; if there are none, the text is empty.
    """
    sample = Sample(prompt, engine.vocabulary)
    chance = None if seed is None else random.Random(seed)
    probability = confidence = 1.0
    steps: list[Step] = []
    for token, likelihood in decode(engine, prompt.tokens, partial(next_token, sample, chance)):
        probability *= likelihood
        if not sample.has_whole_line:
            confidence = probability
        if probability < threshold:
            break
        sample.push(token)
        is_full = len(prompt.tokens) + len(sample.tokens) == engine.length
        could_end = sample.has_whole_line or sample.done or is_full
        if could_end and (text := sample.fitted()) != text_at(steps, 0):
            steps.append(Step(probability, text))
        if sample.done:
            break
    return Candidate(text_at(steps, 0), confidence, tuple(steps))


def next_token(sample: Sample, chance: random.Random | None, scores: Scores) -> tuple[int, float]:
    """The likeliest token that the sample allows or, by `chance`, another, with its probability."""
    allowed = sample.allowed()
    if allowed is not None:
        scores = scores[allowed] - np.logaddexp.reduce(scores[allowed])
    index = int(scores.argmax()) if chance is None else draw_index(scores, _VARIED, chance)
    return index if allowed is None else allowed[index], math.exp(scores[index])
