"""A candidate's offers as the typist's totals, and paired differences between two of those.

The places of a stretch depend on each other, so the intervals resample whole stretches.
"""

from collections import Counter
from dataclasses import dataclass

from bench.personal.typist import turns
from burnish_server.suggest.generate import text_at
from burnish_trainer.evaluation.intervals import paired

_COUNTS = ("characters saved", "wrong characters shown", "wrong suggestions shown", "shown")
_ANY_HABIT = "exact at habit places, %"


@dataclass(frozen=True)
class Showing:
    """One candidate at one threshold. `steps` has the offers of each stretch, by pause."""

    name: str
    threshold: float
    steps: list

    @property
    def label(self):
        return f"{self.name} at {self.threshold:.3g}"


def tally(stretch, steps, threshold):
    """A suggestion is wrong if none of it is taken. An exact one is the rest of the line."""
    counts = Counter()
    for turn in turns(stretch, lambda pause: text_at(steps[pause], threshold)):
        is_shown = bool(turn.suggestion)
        values = (turn.saved, turn.wrong, is_shown and not turn.taken, is_shown)
        counts.update(dict(zip(_COUNTS, values, strict=True)))
    for pause, habit in _habits(stretch):
        first_line = text_at(steps[pause], threshold).partition("\n")[0]
        is_exact = first_line == stretch.text[pause : stretch.line_end(pause)]
        counts.update({_ANY_HABIT: is_exact, _exact(habit): is_exact})
    return counts


def compare(stretches, before, after):
    """Each figure before and after, with the 95% interval of the difference."""
    tallies = [
        (tally(stretch, old, before.threshold), tally(stretch, new, after.threshold))
        for stretch, old, new in zip(stretches, before.steps, after.steps, strict=True)
    ]
    habits = Counter(habit for stretch in stretches for _, habit in _habits(stretch))
    places = {_ANY_HABIT: habits.total()} | {_exact(h): n for h, n in sorted(habits.items())}
    weights = dict.fromkeys(_COUNTS, 1) | {name: 100 / n for name, n in places.items() if n}
    figures = {}
    for name, weight in weights.items():
        change = paired([(old[name], new[name]) for old, new in tallies])
        parts = ("before", "after", "low", "high")
        figures[name] = {p: round(getattr(change, p) * len(tallies) * weight, 2) for p in parts}
    return {"before": before.label, "after": after.label, "figures": figures}


def table(comparison):
    lines = [f"{comparison['before']} -> {comparison['after']}"]
    for name, figure in comparison["figures"].items():
        before, after = figure["before"], figure["after"]
        share = f"{(after - before) / before:+.1%}" if before and name in _COUNTS else ""
        interval = f"95%: {figure['low']:+.0f} to {figure['high']:+.0f}"
        lines.append(f"  {name:<28}{before:>7.0f}{after:>7.0f}{share:>9}  {interval}")
    return "\n".join(lines)


def _habits(stretch):
    return [(pause, stretch.habits[pause]) for pause in stretch.pauses if pause in stretch.habits]


def _exact(habit):
    return f"exact at {habit}, %"
