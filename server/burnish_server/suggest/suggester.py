"""What to offer at a cursor: one sure and harmless suggestion, or up to three if asked by hand."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

from burnish.prompt.build import Prompt
from burnish.prompt.context import Context
from burnish.quality.model.options import Options
from burnish_server.inference.engine import Engine
from burnish_server.suggest.generate import Candidate, generate
from burnish_server.suggest.guard import Suggestion, check
from burnish_server.suggest.unasked import BREAKS, NOTHING, unasked
from burnish_server.suggest.windows import Windows

DEFAULT_THRESHOLD = 0.1
MAX_BY_HAND = 3
_SAMPLES_BY_HAND = 4


@dataclass(frozen=True)
class Question:
    """`options` are the project's rule settings. `guard` is off only to measure its effect.

    Questions that name the same `document` share a window.
    """

    context: Context
    by_hand: bool = False
    guard: bool = True
    options: Options = field(default_factory=Options)
    document: str = ""


@dataclass(frozen=True)
class Answer:
    """With no suggestions, `silence` says why. `context` is what the model was shown."""

    suggestions: list[Suggestion]
    silence: str
    context: Context
    guard_seconds: float

    def as_json(self) -> dict[str, Any]:
        """The fields of `/burnish/suggest` other than those that `ModelHost.answer` adds."""
        window = self.context.window
        return {
            "suggestions": [suggestion.as_json() for suggestion in self.suggestions],
            "silence": self.silence,
            "window": window and asdict(window),
            "pieces": [asdict(piece) for piece in self.context.pieces],
            "guard_seconds": self.guard_seconds,
        }


class Suggester:
    """Suggestions from one engine, on that engine's thread."""

    def __init__(self, engine: Engine, threshold: float | None = None) -> None:
        self.engine = engine
        self.windows = Windows(engine)
        self.threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        self._guard_seconds = 0.0

    def answer(self, question: Question) -> Answer:
        """Suggest, or say why not."""
        self._guard_seconds = 0.0
        prompt = self.windows.prompt_for(question.context, question.document)
        suggest = self._by_hand if question.by_hand else self._unasked
        suggestions, silence = suggest(question, prompt)
        return Answer(
            suggestions, "" if suggestions else silence, prompt.context, self._guard_seconds
        )

    def prepare(self, context: Context, document: str, *, imagined: bool) -> None:
        """Do ahead of time the work that a question about this place would take.

        An imagined place is where the cursor will be if the user takes the present suggestion.
        """
        prompt = self.windows.prompt_for(context, document, hold=not imagined)
        if imagined:
            generate(self.engine, prompt, threshold=self.threshold)
        elif 0 < len(prompt.tokens) < self.engine.length:
            self.engine.predict(prompt.tokens)

    def _unasked(self, question: Question, prompt: Prompt) -> tuple[list[Suggestion], str]:
        return unasked(
            prompt.context,
            self.threshold,
            write=lambda least, seed: generate(self.engine, prompt, threshold=least, seed=seed),
            guard=lambda candidate: self._checked(question, [candidate])[0],
        )

    def _by_hand(self, question: Question, prompt: Prompt) -> tuple[list[Suggestion], str]:
        candidates = [
            generate(self.engine, prompt, seed=seed) for seed in (None, *range(_SAMPLES_BY_HAND))
        ]
        # A short text is likelier for being short. The greedy one is the model's real first choice.
        surest = max(candidate.confidence for candidate in candidates)
        candidates[0] = Candidate(candidates[0].text, surest)
        first_of = {c.text: c for c in reversed(candidates) if c.text}
        checked = self._checked(question, [c for c in candidates if first_of.get(c.text) is c])
        usable = {s.text: s for s in checked if not s.breaks_syntax}.values()
        ranked = sorted(usable, key=lambda s: (s.is_harmful, -s.confidence / (1 + s.penalty)))
        return ranked[:MAX_BY_HAND], BREAKS if checked else NOTHING

    def _checked(self, question: Question, candidates: list[Candidate]) -> list[Suggestion]:
        if not question.guard or not candidates:
            return [Suggestion(c.text, c.confidence) for c in candidates]
        started = time.perf_counter()
        checked = check(question.context, candidates, question.options)
        self._guard_seconds += time.perf_counter() - started
        return checked
