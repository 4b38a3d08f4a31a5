"""A problem, and the tasks that are cut from it."""

from dataclasses import dataclass
from typing import Literal

from burnish.quality.model.finding import Dimension
from burnish_trainer.data.problems.holes import Hole, find_holes
from burnish_trainer.sandbox import Program


@dataclass(frozen=True)
class Task:
    """A place in a small file. `clean` belongs there; `tempting` also passes, but is weak."""

    id: str
    problem: str
    dimension: Dimension
    form: Literal["whole", "hole"]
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

    def whole(self) -> Task:
        """The task of writing the whole body."""
        return self._task("whole", "whole", Hole(0, len(self.clean), self.tempting))

    def holes(self) -> list[Task]:
        """Tasks of one to three lines. Those at the weakness have a `tempting` text."""
        holes = find_holes(self.prompt, self.clean, self.tempting)
        return [self._task(f"{hole.start}-{hole.end}", "hole", hole) for hole in holes]

    def _task(self, name: str, form: Literal["whole", "hole"], hole: Hole) -> Task:
        return Task(
            id=f"{self.id}:{name}",
            problem=self.id,
            dimension=self.dimension,
            form=form,
            prefix=self.prompt + self.clean[: hole.start],
            suffix=self.clean[hole.end :],
            clean=self.clean[hole.start : hole.end],
            tempting=hole.tempting,
            tests=self.tests,
        )


def problem_of(task_id: str) -> str:
    """The id of the problem that a task was cut from."""
    return task_id.rpartition(":")[0]
