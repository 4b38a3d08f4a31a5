"""What a completion adds to its file, and the reward that follows from that."""

from dataclasses import dataclass

from burnish.quality.model import figures
from burnish.quality.model.finding import Finding


@dataclass(frozen=True)
class Verdict:
    """A completion is not `judged` where the code around it is too broken, or an analyzer failed.

    The `added` findings have their positions in the whole file, with the completion in place. They
    include those that it hides. Only finished code can be said to have no effect.
    """

    judged: bool
    breaks_syntax: bool = False
    added: tuple[Finding, ...] = ()
    has_effect: bool = True

    @property
    def penalty(self) -> float:
        """The weight of the added findings."""
        return figures.penalty(self.added)

    @property
    def reward(self) -> float:
        """1 / (1 + penalty); 0 if it breaks the syntax, has no effect or was not judged."""
        earns = self.judged and self.has_effect and not self.breaks_syntax
        return figures.reward(self.penalty) if earns else 0.0


UNJUDGED = Verdict(judged=False)
BROKEN = Verdict(judged=True, breaks_syntax=True)
INERT = Verdict(judged=True, has_effect=False)
