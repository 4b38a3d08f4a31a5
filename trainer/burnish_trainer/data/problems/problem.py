"""A problem, and the tasks that are cut from it."""

from dataclasses import dataclass
from typing import Literal

from burnish.quality.model.finding import Dimension
from burnish_trainer.data.problems.gaps import Gap, find_gaps
from burnish_trainer.sandbox import Program


@dataclass(frozen=True)
class ProblemTask:
    """A place in a small file. `clean` belongs there; `tempting` also passes, but is weak."""

    id: str
    problem: str
    dimension: Dimension
    form: Literal["whole", "fill-in"]
    prefix: str
    suffix: str
    clean: str
    tempting: str | None
    tests: str

    def program(self, text: str) -> Program:
        """The file with this text in its place, and its tests."""
        return Program(self.prefix + text + self.suffix, self.tests)


@dataclass(frozen=True)
class Problem:
    """`prompt` is a file up to a function's body. `clean` and `tempting` are two such bodies."""

    id: str
    dimension: Dimension
    prompt: str
    clean: str
    tests: str
    tempting: str | None = None
    weakness: str = ""
    kind: str = "other"
    author: str = "user"

    def whole(self) -> ProblemTask:
        """The task of writing the whole body."""
        return self._task("whole", "whole", Gap(0, len(self.clean), self.tempting))

    def fill_ins(self) -> list[ProblemTask]:
        """Tasks of one to three lines. Those at the weakness have a `tempting` text."""
        fill_ins = find_gaps(self.prompt, self.clean, self.tempting)
        return [
            self._task(f"{fill_in.start}-{fill_in.end}", "fill-in", fill_in) for fill_in in fill_ins
        ]

    def _task(self, name: str, form: Literal["whole", "fill-in"], fill_in: Gap) -> ProblemTask:
        return ProblemTask(
            id=f"{self.id}:{name}",
            problem=self.id,
            dimension=self.dimension,
            form=form,
            prefix=self.prompt + self.clean[: fill_in.start],
            suffix=self.clean[fill_in.end :],
            clean=self.clean[fill_in.start : fill_in.end],
            tempting=fill_in.tempting,
            tests=self.tests,
        )


def problem_of(task_id: str) -> str:
    """The id of the problem that a task was cut from."""
    return task_id.rpartition(":")[0]
