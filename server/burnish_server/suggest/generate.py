"""One completion for a prompt, and how sure the model is of each run of words at its start."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.prompt.build import Prompt
from burnish.prompt.context import Context
from burnish.prompt.names import Constraint, Names, violation
from burnish.prompt.sample import Sample
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.engine import Engine
from burnish_server.suggest.choices import Choice, choices

_MAX_CONSTRAINTS = 3
_WORD = re.compile(r"\w")
_STRING_PREFIX = re.compile(r"\b[bfr]{1,2}$")


@dataclass(frozen=True)
class Step:
    """A text, and its probability, which is the highest threshold at which it is shown."""

    threshold: float
    text: str
    ends_line: bool = False


@dataclass(frozen=True)
class Candidate:
    """`confidence` is the probability of the whole first line or, once it is `cut`, of the text.

    `steps` is how the text grew, word by word.
    """

    text: str
    confidence: float
    steps: tuple[Step, ...] = ()
    ends_line: bool = True

    def cut(self, threshold: float) -> "Candidate":
        """The longest run of words that reaches the threshold."""
        if step := step_at(self.steps, threshold):
            return Candidate(step.text, step.threshold, self.steps, step.ends_line)
        return replace(self, text="") if self.steps else self


def step_at(steps: Sequence[Step], threshold: float) -> Step | None:
    """The last step that reaches the threshold. The steps' own thresholds fall."""
    return next((step for step in reversed(steps) if step.threshold >= threshold), None)


def text_at(steps: Sequence[Step], threshold: float) -> str:
    """The text of that step, if there is one."""
    return step.text if (step := step_at(steps, threshold)) else ""


def generate(
    model: Engine | Endpoint,
    prompt: Prompt,
    *,
    threshold: float = 0.0,
    seed: int | None = None,
    names: Names | None = None,
) -> Candidate:
    """The likeliest completion or, with a seed, a varied one.

    Probability only falls as a text grows, so writing stops as soon as it is under `threshold`.
    At a name that does not exist it starts again, with that word constrained to the `names`. The
    engine remembers its predictions, so that costs little.
    """
    constraints: list[Constraint] = []
    while True:
        sample = Sample(prompt, model.vocabulary)
        written = choices(model, prompt, sample, seed, constraints)
        candidate, broken = _write(sample, written, threshold, prompt.context, names)
        can_steer = isinstance(model, Engine) and len(constraints) < _MAX_CONSTRAINTS
        if broken is None or broken in constraints or not can_steer:
            return candidate
        constraints.append(broken)


def _write(
    sample: Sample,
    written: Iterator[Choice],
    threshold: float,
    context: Context,
    names: Names | None,
) -> tuple[Candidate, Constraint | None]:
    """The candidate ends before any name that does not exist."""
    probability = confidence = 1.0
    steps: list[Step] = []
    broken = None
    for choice in written:
        text = sample.text_with(choice.piece or b"\n")
        broken = violation(names, context, text, len(sample.text)) if names else None
        if broken is None or broken.start >= len(sample.text):
            _add(steps, _finished_word(sample, choice, probability), threshold)
        if broken:
            break
        probability *= choice.probability
        if not sample.has_whole_line:
            confidence = probability
        if probability < threshold:
            break
        sample.push(choice.token)
        _add(steps, _after(sample, choice, probability), threshold)
        if sample.done:
            break
    return Candidate(text_at(steps, 0), confidence, tuple(steps)), broken


def _after(sample: Sample, choice: Choice, probability: float) -> Step | None:
    """Whether a word has ended shows only at the next token."""
    if sample.done or (b"\n" in choice.piece and sample.has_whole_line):
        return Step(probability, sample.fitted(), ends_line=True)
    return None if _WORD.match(sample.text[-1:]) else _unfinished(sample, probability)


def _finished_word(sample: Sample, choice: Choice, probability: float) -> Step | None:
    """A name that is called comes with its bracket, so that the guard sees a call."""
    if not _WORD.match(sample.text[-1:]) or choice.continues_word:
        return None
    if choice.piece.startswith((b'"', b"'")) and _STRING_PREFIX.search(sample.text):
        return None
    bracket = "(" if choice.piece.startswith(b"(") else ""
    return _unfinished(sample, probability * choice.word_ends, bracket)


def _unfinished(sample: Sample, probability: float, more: str = "") -> Step | None:
    """A long string that is left open would swallow the rest of the file."""
    text = sample.so_far(more)
    is_open = text.count('"""') % 2 or text.count("'''") % 2
    return Step(probability, text) if text and not is_open else None


def _add(steps: list[Step], step: Step | None, threshold: float) -> None:
    last = steps[-1] if steps else Step(1, "", ends_line=True)
    is_new = step and (step.text != last.text or step.ends_line > last.ends_line)
    if step and is_new and step.threshold >= threshold:
        steps.append(replace(step, threshold=min(step.threshold, last.threshold)))
