"""What to offer at a cursor: one sure and harmless suggestion, or up to three if asked by hand."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

from burnish.errors import BurnishError
from burnish.prompt.build import Prompt
from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.prompt.context import Context
from burnish.prompt.names import Names
from burnish.quality.model.options import Options
from burnish.system.resources import on_battery
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.engine import Engine
from burnish_server.suggest.generate import Candidate, generate
from burnish_server.suggest.guard import Suggestion, check, unjudged
from burnish_server.suggest.limits import NO_PROBABILITIES
from burnish_server.suggest.unasked import BREAKS, NOTHING, unasked
from burnish_server.suggest.windows import Windows

MAX_BY_HAND = 3
_SAMPLES_BY_HAND = 4
THRIFTY_BUDGET = 1152


@dataclass(frozen=True)
class Question:
    """`options` are the project's rule settings. `guard` is off only to measure its effect.

    Questions that name the same `document` share a window. `threshold` is the least probability of
    what is offered unasked. Without `names`, any name may be written.
    """

    context: Context
    by_hand: bool = False
    guard: bool = True
    options: Options = field(default_factory=Options)
    document: str = ""
    threshold: float = DEFAULT_CONFIDENCE
    names: Names | None = None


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
    """Suggestions from one model, on that model's thread. `min_threshold` is its adapter's."""

    def __init__(self, model: Engine | Endpoint) -> None:
        self.model = model
        self.windows = Windows(model)
        self.min_threshold = 0.0
        self._guard_seconds = 0.0
        self._asked_in: str | None = None

    @property
    def engine(self) -> Engine:
        """The model, for work that only Burnish's own engine does."""
        if isinstance(self.model, Endpoint):
            raise BurnishError(
                f"the model is on another server, which this route does not reach. Ask "
                f"{self.model.name.url} itself, or choose a model with `burnish models use`."
            )
        return self.model

    def answer(self, question: Question) -> Answer:
        """Suggest, or say why not."""
        self._guard_seconds, self._asked_in = 0.0, question.context.path
        prompt = self.windows.prompt_for(question.context, question.document)
        suggest = self._by_hand if question.by_hand else self._unasked
        suggestions, silence = suggest(question, prompt)
        return Answer(
            suggestions, "" if suggestions else silence, prompt.context, self._guard_seconds
        )

    def prepare(self, question: Question, *, imagined: bool) -> None:
        """Do ahead of time the work that a question about this place would take.

        An imagined place is where the cursor will be if the user takes the present suggestion.
        """
        if isinstance(self.model, Endpoint):
            return
        prompt = self.windows.prompt_for(question.context, question.document, hold=not imagined)
        if imagined:
            self._unasked(question, prompt)
        elif 0 < len(prompt.tokens) < self.engine.length:
            self.engine.predict(prompt.tokens)

    def read_on(self, question: Question) -> None:
        """Use a pause to read more: less on battery, and in a file that is only looked at."""
        limit = self.model.tuning.max_budget
        if question.context.path != self._asked_in or on_battery():
            limit = min(limit, THRIFTY_BUDGET)
        self.windows.read_on(question.context, question.document, limit)

    def _unasked(self, question: Question, prompt: Prompt) -> tuple[list[Suggestion], str]:
        if isinstance(self.model, Endpoint) and not self.model.gives_probabilities:
            return [], f"The model cannot say how sure it is. {NO_PROBABILITIES}"

        def write(threshold: float, seed: int | None) -> Candidate:
            written = generate(
                self.model, prompt, threshold=threshold, seed=seed, names=question.names
            )
            return written.cut(threshold)

        return unasked(
            prompt.context,
            max(question.threshold, self.min_threshold),
            write,
            guard=lambda candidate: self._checked(question, [candidate])[0],
            importable=set(question.names.importable) if question.names else None,
        )

    def _by_hand(self, question: Question, prompt: Prompt) -> tuple[list[Suggestion], str]:
        candidates = [
            generate(self.model, prompt, seed=seed, names=question.names)
            for seed in (None, *range(_SAMPLES_BY_HAND))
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
            return list(map(unjudged, candidates))
        started = time.perf_counter()
        checked = check(question.context, candidates, question.options)
        self._guard_seconds += time.perf_counter() - started
        return checked
