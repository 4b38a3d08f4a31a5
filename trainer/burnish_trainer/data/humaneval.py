"""HumanEval's problems, as the `human-eval` package ships them, and one-line tasks in them."""

import re
from dataclasses import replace

from burnish.errors import BurnishError
from burnish.extras import install_line
from burnish.prompt.filters import fit
from burnish_trainer.data.problems import Problem, ProblemTask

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


def line_fill_ins(problem: Problem) -> list[ProblemTask]:
    """A task for each line of code, unless the stop rule could never let that line through."""
    whole, clean = problem.whole(), problem.clean
    fill_ins = [
        replace(
            whole,
            id=f"{problem.id}:{line.start(1)}-{line.end(1)}",
            form="fill-in",
            prefix=problem.prompt + clean[: line.start(1)],
            suffix=clean[line.end(1) :],
            clean=line[1],
        )
        for line in _CODE_LINE.finditer(clean)
    ]
    return [it for it in fill_ins if fit(it.prefix, it.suffix, f"{it.clean}\n\n") == it.clean]
