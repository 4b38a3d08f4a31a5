"""Programming problems with unit tests, and the training tasks that they give."""

from burnish_trainer.data.problems.builtin import builtin_problems, drills, exams
from burnish_trainer.data.problems.problem import Problem, Task, problem_of
from burnish_trainer.data.problems.reader import read_problems
from burnish_trainer.data.problems.soundness import unsound
from burnish_trainer.data.problems.splitting import split, unlike

__all__ = [
    "Problem",
    "Task",
    "builtin_problems",
    "drills",
    "exams",
    "problem_of",
    "read_problems",
    "split",
    "unlike",
    "unsound",
]
