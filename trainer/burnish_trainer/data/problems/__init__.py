"""Programming problems with unit tests, and the training tasks that they give."""

from burnish_trainer.data.problems.builtin import (
    builtin_problems,
    fresh_problems,
    held_out_problems,
    train_only_problems,
)
from burnish_trainer.data.problems.problem import Problem
from burnish_trainer.data.problems.reader import read_problems
from burnish_trainer.data.problems.soundness import unsound
from burnish_trainer.data.problems.splitting import split, unlike

__all__ = [
    "Problem",
    "builtin_problems",
    "fresh_problems",
    "held_out_problems",
    "read_problems",
    "split",
    "train_only_problems",
    "unlike",
    "unsound",
]
