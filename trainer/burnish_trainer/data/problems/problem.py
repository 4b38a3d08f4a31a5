"""A problem, and the tasks that are cut from it."""

from dataclasses import dataclass

from burnish.prompt.context import Context
from burnish.quality.model.finding import Dimension
from burnish_trainer.data.problems.gaps import Gap, find_gaps
from burnish_trainer.data.tasks import WHOLE, Task


@dataclass(frozen=True)
class Problem:
    """`prompt` is a file up to a function's body, and `clean` is the chosen body.

    `tempting` is the rejected one: it passes the tests too, but has a weakness.
    """

    id: str
    dimension: Dimension
    prompt: str
    clean: str
    tests: str
    tempting: str | None = None
    weakness: str = ""
    kind: str = "other"
    author: str = "user"

    def whole(self) -> Task:
        """The task of writing the body, with the cursor after its indentation, as in an editor."""
        indentation = self.clean.removesuffix(self.clean.lstrip()).rpartition("\n")[2]
        context = Context("main.py", self.prompt + indentation, "\n")
        return Task(self.id + WHOLE, context, self.clean.strip(), tests=self.tests)

    def fill_ins(self) -> list[Task]:
        """Tasks of one to three lines. Those at the weakness have a `rejected` text."""
        return [self.task_at(gap) for gap in find_gaps(self.prompt, self.clean, self.tempting)]

    def task_at(self, gap: Gap) -> Task:
        """The task of filling a gap in the chosen body."""
        return Task(
            f"{self.id}:{gap.start}-{gap.end}",
            Context("main.py", self.prompt + self.clean[: gap.start], self.clean[gap.end :]),
            self.clean[gap.start : gap.end],
            tests=self.tests,
            rejected=gap.rejected or "",
        )
