"""The rule for what is offered unasked. Serving applies it, and the gate replays it."""

import re
from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial

from burnish.prompt.context import Context
from burnish.prompt.place import place_at
from burnish.quality.syntax.source import Source
from burnish_server.suggest.generate import Candidate, Step
from burnish_server.suggest.guard import Suggestion

NOTHING = "The model had nothing to add here."
BREAKS = "A suggestion was withheld. It would have broken the syntax."
# The harmful line took much of the probability, so a harmless one is held to less.
SECOND_TRY_SHARE = 0.25
# Accepting costs a key, so one character would save nothing.
MIN_CHARACTERS = 2

_SECOND_TRIES = 2
_MAX_NAME = 200
_UNSURE = "The model was unsure. Ask by hand to see its best guesses."
_INSIDE_A_LINE = "There is text after the cursor. Ask by hand to complete inside a line."


def unasked(
    context: Context,
    threshold: float,
    write: Callable[[float, int | None], Candidate],
    guard: Callable[[Candidate], Suggestion],
    importable: Set[str] | None = None,
) -> tuple[list[Suggestion], str]:
    """One sure and harmless suggestion, or why not. `write` takes a threshold and a seed.

    If it is said what is `importable`, a suggestion ends before any other undefined name.
    """
    if not place_at(context.prefix, context.suffix).at_line_end:
        return [], _INSIDE_A_LINE
    candidate = write(threshold, None)
    if len(candidate.text) < MIN_CHARACTERS:
        return [], _why_silent(candidate, threshold)
    first = _with_its_line(candidate, partial(write, 0.0, None), guard)
    if importable is not None and (name := _undefined(context, first, importable)):
        without = (it for it in candidate.steps if name not in _words(context, it.text))
        shorter = replace(candidate, steps=tuple(without), text="").cut(threshold)
        if len(shorter.text) < MIN_CHARACTERS:
            return [], f"A suggestion was withheld. It uses {name}, which is not defined here."
        first = _with_its_line(shorter, partial(write, 0.0, None), guard)
    if not first.is_harmful:
        return [first], ""
    if second := _second_try(candidate, threshold * SECOND_TRY_SHARE, write, guard):
        return [second], ""
    return [], BREAKS if first.breaks_syntax else f"A suggestion was withheld. It {first.hint}."


def _why_silent(candidate: Candidate, threshold: float) -> str:
    return NOTHING if candidate.ends_line and candidate.confidence >= threshold else _UNSURE


def _second_try(
    first: Candidate,
    threshold: float,
    write: Callable[[float, int | None], Candidate],
    guard: Callable[[Candidate], Suggestion],
) -> Suggestion | None:
    for seed in range(_SECOND_TRIES):
        other = write(threshold, seed)
        if len(other.text) >= MIN_CHARACTERS and other.text != first.text:
            second = _with_its_line(other, partial(write, 0.0, seed), guard)
            if second.judged and not second.is_harmful:
                return second
    return None


def _undefined(context: Context, suggestion: Suggestion, importable: Set[str]) -> str:
    """The first name of the text that the guard finds undefined."""
    source = Source(context.prefix + suggestion.text)
    found = (it for it in suggestion.findings if it.rule == "undefined-name")
    spans = sorted(
        (source.offset(it.line, it.column), source.offset(it.end_line, it.end_column))
        for it in found
    )
    names = (source.text[start:end] for start, end in spans if end > len(context.prefix))
    return next((name for name in names if name not in importable), "")


def _words(context: Context, text: str) -> list[str]:
    """Those of the text, with the one that it finishes."""
    return re.findall(r"\w+", re.split(r"\W", context.prefix[-_MAX_NAME:])[-1] + text)


def _line_of(run: Candidate, whole: Candidate) -> Step | None:
    return next((it for it in whole.steps if it.ends_line and it.text.startswith(run.text)), None)


def _with_its_line(
    run: Candidate, write_all: Callable[[], Candidate], guard: Callable[[Candidate], Suggestion]
) -> Suggestion:
    """How grave `eval(` is depends on what follows, so a run with a finding goes by its line."""
    alone = guard(run)
    if run.ends_line or alone.is_harmful or not alone.findings:
        return alone
    if (line := _line_of(run, write_all())) is None:
        return alone
    whole = guard(Candidate(line.text, line.threshold))
    if whole.fixed or (whole.is_harmful and not whole.breaks_syntax):
        return whole
    lasting = {finding.rule for finding in whole.findings}
    return replace(alone, findings=tuple(it for it in alone.findings if it.rule in lasting))
