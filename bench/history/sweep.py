"""The replay at every threshold at once, through the serving code in this process.

The window has a fixed size, and the guard is off.
"""

from dataclasses import asdict, replace

from bench.history.typist import looks, type_hunk
from burnish.context.excerpts import Neighbours
from burnish.context.known import known_at
from burnish.context.pieces import KINDS, choose_pieces
from burnish.project.privacy import Exclusions
from burnish.prompt.calibration import Observation, fit_curve
from burnish.prompt.context import Context
from burnish.prompt.place import place_at
from burnish_lsp.outcomes.calibration import MAX_OBSERVATIONS, PRIOR
from burnish_server.suggest.generate import Step, generate, step_at
from burnish_server.suggest.unasked import MIN_CHARACTERS
from burnish_server.suggest.windows import Windows

THRESHOLDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
PARTS = (*KINDS, "names")


def record(engine, live, hunk, without):
    """The hunk, with the steps of the model's text wherever the typist may look."""
    windows, steps, root = Windows(engine), {}, live.project.root
    index, path = live.update({}, hash(hunk.commit)), live.project.name_of(hunk.path)
    first = Context(hunk.path.name, hunk.before, hunk.after)
    kinds = tuple(it for it in KINDS if it not in without)
    excerpts = choose_pieces(first, hunk.path, Neighbours(Exclusions((), [root]), {}), kinds)
    pieces = tuple(piece for piece, _ in excerpts)
    names_by_line = {}
    for offset in looks(hunk):
        context = replace(first, prefix=hunk.before + hunk.added[:offset], pieces=pieces)
        if (line := context.prefix.count("\n")) not in names_by_line and "names" not in without:
            names_by_line[line] = known_at(context, index, path, lambda _: True).names
        if place_at(context.prefix, context.suffix).at_line_end:
            prompt, names = windows.prompt_for(context), names_by_line.get(line)
            _read_ahead(engine, prompt, hunk.added[offset:])
            written = generate(engine, prompt, threshold=THRESHOLDS[0], names=names)
            steps[offset] = list(map(asdict, written.steps))
    return {"commit": hunk.commit, "added": hunk.added, "steps": steps}


def _read_ahead(engine, prompt, coming):
    """The predictions along what will be typed are needed later, and cost less in one batch."""
    text = prompt.typed.decode(errors="ignore") + coming[:100]
    engine.predict(prompt.tokens, lambda: engine.vocabulary.encode(text))


def fitted(rows, confidence):
    """Each hunk's counts, at a threshold that is fitted to the outcomes of those before it."""
    observed, tallies = [], []
    for hunk, steps in rows:
        threshold = fit_curve(observed[-MAX_OBSERVATIONS:], PRIOR).threshold(confidence)
        tallies.append(replayed(hunk, steps, threshold, on_verdict=observed.append))
    return tallies


def replayed(hunk, steps, threshold, *, whole_lines=False, on_verdict=lambda _: None):
    """The typist's counts at one threshold."""

    def step(offset):
        found = [Step(**it) for it in steps.get(str(offset), ())]
        return step_at([it for it in found if it.ends_line or not whole_lines], threshold)

    def shown_at(offset):
        return it.text if (it := step(offset)) and len(it.text) >= MIN_CHARACTERS else ""

    def observe(offset, _text, is_right):
        on_verdict(Observation(step(offset).threshold, is_right))

    return asdict(type_hunk(hunk, shown_at, observe))
