"""How often this user's suggestions turn out right, and the threshold that follows from that.

The records cannot say: a wrong suggestion that is typed over at once is `unseen` there, while a
right one is `typed`. So each suggestion is checked here against the next keys, seen or not.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass

from burnish.prompt.calibration import Curve, Observation, fit_curve
from burnish.prompt.context import Context
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder
from burnish_lsp.outcomes.course import progress, unindented

MAX_OBSERVATIONS = 500
MAX_MODELS = 8
# About thirty suggestions weigh as much as the model's own word.
PRIOR = (4.0, 16.0)


@dataclass(frozen=True)
class Prediction:
    """`model` names the model and its adapter."""

    model: str
    context: Context
    text: str
    probability: float

    def verdict(self, document: str) -> bool | None:
        """Whether the user wrote it. None while they have not said, or are editing elsewhere."""
        prefix, suffix = self.context.prefix, self.context.suffix
        if not (document.startswith(prefix) and document.endswith(suffix, len(prefix))):
            return None
        reached = progress(self.text, document[len(prefix) : len(document) - len(suffix)])
        if reached is None:
            return False
        return True if reached == len(unindented(self.text)) else None


class Calibration:
    """`calibration.json` holds only probabilities and verdicts. All windows add to it."""

    def __init__(self) -> None:
        self._curves: dict[str, Curve] = {}
        self._writing = threading.Lock()

    def threshold(self, model: str, confidence: float) -> float:
        """The probability from which this model's suggestions are right that often."""
        if model not in self._curves:
            self._curves[model] = fit_curve(_read().get(model, []), PRIOR)
        return self._curves[model].threshold(confidence)

    def learn(self, prediction: Prediction, is_right: bool) -> None:
        """Add a verdict. This waits for the disk."""
        with self._writing:
            stored = _read()
            new = Observation(round(prediction.probability, 3), is_right)
            latest = [*stored.pop(prediction.model, []), new][-MAX_OBSERVATIONS:]
            kept = [*stored.items(), (prediction.model, latest)][-MAX_MODELS:]
            self._curves[prediction.model] = fit_curve(latest, PRIOR)
            pairs = {model: [each[:2] for each in its] for model, its in kept}
            with suppress(OSError):  # a full disk costs only this verdict
                write_atomically(home_folder() / "calibration.json", json.dumps(pairs))


def _read() -> dict[str, list[Observation]]:
    """A damaged file is started again."""
    try:
        stored = json.loads((home_folder() / "calibration.json").read_bytes())
        return {
            model: [Observation(float(probability), bool(right)) for probability, right in pairs]
            for model, pairs in stored.items()
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
