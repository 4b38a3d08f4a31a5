"""What the typist does at each pause. Collecting and judging both go by this."""

from dataclasses import dataclass

from rapidfuzz.distance import Prefix

from burnish_trainer.rewards.keystrokes import keystrokes


@dataclass(frozen=True)
class Turn:
    """Of the `suggestion` at `offset`, the first `agreed` characters are those of the file."""

    offset: int
    suggestion: str
    agreed: int
    saved: int
    wrong: int

    @property
    def taken(self):
        return self.suggestion[: len(self.suggestion) - self.wrong]


def turns(stretch, suggestion_at):
    """Ask at each pause that the last suggestion does not cover, so that nothing counts twice.

    It covers what was taken of it, and stays on the screen for as long as the typing agrees.
    """
    free_from = 0
    for offset in stretch.pauses:
        if offset >= free_from:
            suggestion, wanted = suggestion_at(offset), stretch.text[offset:]
            effect, agreed = keystrokes(suggestion, wanted), Prefix.similarity(suggestion, wanted)
            free_from = offset + agreed + bool(effect.wrong)
            yield Turn(offset, suggestion, agreed, effect.saved, effect.wrong)
