"""Which tasks are so alike that learning one gives the other away."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from burnish.prompt.context import Context
from burnish_trainer.data.tasks import Task

_SURROUNDINGS = 200
_ALIKE_PERCENT = 90


class NearDuplicates:
    """Tasks are alike if they write nearly the same line after nearly the same text.

    Whole lines are compared, so the records of one line at several cursor positions are alike, and
    so are a block and one of its lines. The same habit in other surroundings is not.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        entries = [(task.id, *line) for task in tasks for line in _lines(task.context, task.kept)]
        self._owners = [id_ for id_, _, _ in entries]
        self._above = [above for _, above, _ in entries]
        self._lines = [line for _, _, line in entries]

    def alike(self, task: Task) -> set[str]:
        """The ids of the tasks that are like this one."""
        return self.like_text(task.context, task.kept)

    def like_text(self, context: Context, text: str) -> set[str]:
        """The ids of the tasks that are like writing this text there."""
        return {
            self._owners[at]
            for above, line in _lines(context, text)
            for _, _, at in process.extract(
                line, self._lines, scorer=fuzz.ratio, score_cutoff=_ALIKE_PERCENT, limit=None
            )
            if fuzz.ratio(above, self._above[at]) >= _ALIKE_PERCENT
        }


def _lines(context: Context, text: str) -> list[tuple[str, str]]:
    """Each line that the text is on, after the text above it. Spacing is left out."""
    above, _, typed = context.prefix[-20 * _SURROUNDINGS :].rpartition("\n")
    above = "".join(above.split())[-_SURROUNDINGS:]
    written = typed + text + context.suffix[:_SURROUNDINGS].partition("\n")[0]
    lines = []
    for line in ["".join(line.split()) for line in written.split("\n") if line.strip()] or [""]:
        lines.append((above, line))
        above = (above + line)[-_SURROUNDINGS:]
    return lines
