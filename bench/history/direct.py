"""The replay through the server's suggester in this process, with a window of one size."""

from dataclasses import asdict, replace

from bench.history.typist import type_hunk
from burnish.context.excerpts import Neighbours
from burnish.context.known import known_at
from burnish.context.pieces import choose_pieces
from burnish.project.privacy import Exclusions
from burnish.prompt.calibration import DEFAULT_CONFIDENCE, Observation, fit_curve
from burnish.prompt.context import Context
from burnish_lsp.outcomes.calibration import MAX_OBSERVATIONS, PRIOR
from burnish_server.suggest.suggester import Question, Suggester

PARTS = ("edits", "names")


class Questions:
    """What the language server would send at each offset of a hunk, less some `PARTS`."""

    def __init__(self, live, hunk, without):
        self._hunk, self._without, self._names = hunk, without, {}
        self._index, self._path = (
            live.update({}, hash(hunk.commit)),
            live.project.name_of(hunk.path),
        )
        first = Context(self._path, hunk.before, hunk.after)
        neighbours = Neighbours(Exclusions((), [live.project.root]), {})
        excerpts = () if "edits" in without else choose_pieces(first, hunk.path, neighbours)
        self._first = replace(first, pieces=tuple(piece for piece, _ in excerpts))

    def at(self, offset):
        context = replace(self._first, prefix=self._hunk.before + self._hunk.added[:offset])
        if (line := context.prefix.count("\n")) not in self._names and "names" not in self._without:
            self._names[line] = known_at(context, self._index, self._path, lambda _: True).names
        return Question(context, document=self._hunk.commit, names=self._names.get(line))


def threshold_after(observed):
    """That of the default setting, fitted to the outcomes so far."""
    return fit_curve(observed[-MAX_OBSERVATIONS:], PRIOR).threshold(DEFAULT_CONFIDENCE)


def served(engine, hunk, questions, observed):
    """The typist's counts. The outcomes are added to `observed`."""
    suggester, threshold, shown = Suggester(engine), threshold_after(observed), {}

    def shown_at(offset):
        found = suggester.answer(replace(questions.at(offset), threshold=threshold)).suggestions
        shown[offset] = found
        return found[0].text if found else ""

    def observe(offset, _text, is_right):
        observed.append(Observation(shown[offset][0].confidence, is_right))

    return asdict(type_hunk(hunk, shown_at, observe))
