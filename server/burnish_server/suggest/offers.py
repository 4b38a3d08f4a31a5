"""What would be offered at a place at every threshold, from writing there once."""

from dataclasses import dataclass

from burnish.prompt.build import Prompt
from burnish.quality.model.options import Options
from burnish_server.inference.engine import Engine
from burnish_server.suggest.generate import Candidate, Step, generate, text_at
from burnish_server.suggest.guard import Suggestion, check
from burnish_server.suggest.unasked import SECOND_TRY_SHARE, unasked


@dataclass(frozen=True)
class Offers:
    """`likeliest` is the model's first choice, whole and unguarded. `steps` are what is shown.

    `confidence` is the probability of the first line of `likeliest`.
    """

    likeliest: str
    steps: tuple[Step, ...] = ()
    confidence: float = 1.0

    def at(self, threshold: float) -> str:
        """The text that is shown unasked, after the guard. Empty is silence."""
        return text_at(self.steps, threshold)


def offers(engine: Engine, prompt: Prompt, lowest: float, *, whole: bool = True) -> Offers:
    """The offers at all thresholds from `lowest` up, under the default rule settings.

    Without `whole`, writing stops at `lowest`, which is quicker, and `likeliest` ends there too.
    """
    first = generate(engine, prompt, threshold=0.0 if whole else lowest)
    written: dict[int | None, Candidate] = {None: first}
    guarded: dict[tuple[str, bool], Suggestion] = {}

    def write(threshold: float, seed: int | None) -> Candidate:
        if not threshold:
            return generate(engine, prompt, seed=seed)
        if seed not in written:
            written[seed] = generate(engine, prompt, threshold=lowest * SECOND_TRY_SHARE, seed=seed)
        return written[seed].cut(threshold)

    def guard(candidate: Candidate) -> Suggestion:
        if (key := (candidate.text, candidate.ends_line)) not in guarded:
            [guarded[key]] = check(prompt.context, [candidate], Options())
        return guarded[key]

    shown: dict[float, str] = {}
    # A second try, where the guard asks for one, brings thresholds of its own.
    while untried := {turn for turn in _turns(written) if turn >= lowest} - shown.keys():
        for threshold in untried:
            suggestions, _ = unasked(prompt.context, threshold, write, guard)
            shown[threshold] = suggestions[0].text if suggestions else ""
    return Offers(first.text, _changes(shown), first.confidence)


def _turns(written: dict[int | None, Candidate]) -> list[float]:
    """The thresholds at which the offer can change."""
    return [
        step.threshold / (1 if seed is None else SECOND_TRY_SHARE)
        for seed, candidate in written.items()
        for step in candidate.steps
    ]


def _changes(shown: dict[float, str]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for threshold, text in sorted(shown.items(), reverse=True):
        if text != text_at(steps, 0):
            steps.append(Step(threshold, text))
    return tuple(steps)
