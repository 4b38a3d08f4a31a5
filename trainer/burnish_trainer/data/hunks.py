"""Tasks that follow each other in one text, so that a single pass of the model reads them all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from burnish.prompt.build import Prompt, build_prompt
from burnish.prompt.context import Context
from burnish.prompt.vocabulary import Vocabulary
from burnish.prompt.window import with_held_window
from burnish_trainer.data.tasks import Task

_MAX_GAP = 400
# Of the budget. With its window, a hunk is then about as long as a prompt that has been typed into.
_CHARACTERS_A_TOKEN = 2


@dataclass(frozen=True)
class Hunk:
    """Each task's prefix goes on from the kept text of the one before."""

    tasks: tuple[Task, ...]

    @property
    def path(self) -> str:
        """The file that it is in."""
        return self.tasks[0].context.path

    @property
    def text(self) -> str:
        """The file up to the end of the last kept text."""
        return self.tasks[-1].context.prefix + self.tasks[-1].kept

    def first_prompt(self, vocabulary: Vocabulary, budget: int) -> Prompt:
        """The prompt at its start, with the pieces that were served there."""
        first = self.tasks[0].context
        return build_prompt(
            replace(first, suffix=self._suffix_at(len(first.prefix))), vocabulary, budget
        )

    def prompt_at(self, offset: int, first: Prompt, vocabulary: Vocabulary, budget: int) -> Prompt:
        """The prompt further on, through the same window, as the editor would hold it still."""
        context = Context(
            self.path, self.text[:offset], self._suffix_at(offset), first.context.pieces
        )
        held = with_held_window(first.context, context) or context
        # A hunk of dense text may overrun the budget a little. A new window would cost more.
        return build_prompt(held, vocabulary, budget + len(self.text) - len(first.context.prefix))

    def _suffix_at(self, offset: int) -> str:
        """A mined line's own suffix has the hunk's later lines, which are not yet written."""
        last = self.tasks[-1].context
        return (
            last.suffix if offset >= len(last.prefix) else "".join(last.suffix.partition("\n")[1:])
        )


def hunks_of(tasks: Iterable[Task], budget: int) -> list[Hunk]:
    """Tasks that are oldest first, in hunks for prompts of about `budget` tokens."""
    room = budget * _CHARACTERS_A_TOKEN
    chains: list[list[Task]] = []
    for task in tasks:
        chain = chains[-1] if chains else None
        if (
            chain
            and _follows(chain[-1], task)
            and _end(task) - len(chain[0].context.prefix) <= room
        ):
            chain.append(task)
        else:
            chains.append([task])
    return [Hunk(tuple(chain)) for chain in chains]


def _follows(earlier: Task, later: Task) -> bool:
    return (
        (earlier.context.path, earlier.cluster) == (later.context.path, later.cluster)
        and len(later.context.prefix) - _end(earlier) <= _MAX_GAP
        and later.context.prefix.startswith(earlier.context.prefix + earlier.kept)
    )


def _end(task: Task) -> int:
    return len(task.context.prefix) + len(task.kept)
