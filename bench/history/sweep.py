"""The replay at every threshold at once, with a window of one size and no guard."""

from dataclasses import asdict

from bench.history.typist import looks_in, type_hunk
from burnish.prompt.place import place_at
from burnish_server.suggest.generate import Step, generate, step_at
from burnish_server.suggest.unasked import MIN_CHARACTERS
from burnish_server.suggest.windows import Windows
from burnish_trainer.evaluation.replay import read_ahead

THRESHOLDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


def record(engine, hunk, questions):
    """The hunk, with the steps of the model's text wherever the typist may look."""
    windows, steps = Windows(engine), {}
    for offset in looks_in(hunk):
        question = questions.at(offset)
        if place_at(question.context.prefix, question.context.suffix).at_line_end:
            prompt = windows.prompt_for(question.context)
            read_ahead(engine, prompt, hunk.added[offset:])
            written = generate(engine, prompt, threshold=THRESHOLDS[0], names=question.names)
            steps[offset] = list(map(asdict, written.steps))
    return {"commit": hunk.commit, "added": hunk.added, "steps": steps}


def replayed(hunk, steps, threshold, *, whole_lines=False):
    """The typist's counts at one threshold."""

    def shown_at(offset):
        found = [Step(**it) for it in steps.get(str(offset), ())]
        step = step_at([it for it in found if it.ends_line or not whole_lines], threshold)
        return step.text if step and len(step.text) >= MIN_CHARACTERS else ""

    return asdict(type_hunk(hunk, shown_at, lambda *_: None))
