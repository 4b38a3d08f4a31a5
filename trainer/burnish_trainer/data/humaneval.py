"""HumanEval's problems, as the `human-eval` package ships them, and one-line tasks in them."""

import re

from burnish.errors import BurnishError
from burnish.extras import install_line
from burnish.prompt.filters import fit
from burnish_trainer.data.problems import Problem
from burnish_trainer.data.problems.gaps import Gap
from burnish_trainer.data.tasks import Task

_CODE_LINE = re.compile(r"^[ \t]*([^\s#].*?)[ \t]*$", re.MULTILINE)


def humaneval_problems() -> list[Problem]:
    """All of them, with the reference solution as the clean one."""
    try:
        from human_eval.data import read_problems
    except ImportError as error:
        raise BurnishError(
            f"HumanEval needs the human-eval package. Install it with:\n  {install_line('train')}"
        ) from error
    return [
        Problem(
            id=name,
            dimension="reliability",
            prompt=fields["prompt"],
            clean=fields["canonical_solution"],
            tests=f"{fields['test']}\ncheck({fields['entry_point']})\n",
            author="OpenAI",
        )
        for name, fields in read_problems().items()
    ]


def line_fill_ins(problem: Problem) -> list[Task]:
    """A task for each line of code, unless the stop rule could never let that line through."""
    tasks = (problem.task_at(Gap(*line.span(1))) for line in _CODE_LINE.finditer(problem.clean))
    return [
        it for it in tasks if fit(it.context.prefix, it.context.suffix, f"{it.kept}\n\n") == it.kept
    ]
