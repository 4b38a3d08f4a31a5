"""The rule for what is offered unasked. Serving applies it, and the gate replays it."""

from collections.abc import Callable

from burnish.prompt.context import Context
from burnish.prompt.place import place_at
from burnish_server.suggest.generate import Candidate
from burnish_server.suggest.guard import Suggestion

NOTHING = "The model had nothing to add here."
BREAKS = "A suggestion was withheld. It would have broken the syntax."
# The harmful line took much of the probability, so a harmless one is held to less.
SECOND_TRY_SHARE = 0.25

_SECOND_TRIES = 2
_UNSURE = "The model was unsure. Ask by hand to see its best guesses."
_INSIDE_A_LINE = "There is text after the cursor. Ask by hand to complete inside a line."


def unasked(
    context: Context,
    threshold: float,
    write: Callable[[float, int | None], Candidate],
    guard: Callable[[Candidate], Suggestion],
) -> tuple[list[Suggestion], str]:
    """One sure and harmless suggestion, or why not. `write` takes a threshold and a seed."""
    if not place_at(context.prefix, context.suffix).at_line_end:
        return [], _INSIDE_A_LINE
    candidate = write(threshold, None)
    if not candidate.text:
        return [], _UNSURE if candidate.confidence < threshold else NOTHING
    first = guard(candidate)
    if not first.is_harmful:
        return [first], ""
    others = (write(threshold * SECOND_TRY_SHARE, seed) for seed in range(_SECOND_TRIES))
    for second in (guard(other) for other in others if other.text not in ("", candidate.text)):
        if second.judged and not second.is_harmful:
            return [second], ""
    return [], BREAKS if first.breaks_syntax else f"A suggestion was withheld. It {first.hint}."
