"""Whether a problem's tests can tell a right answer from none."""

import re
from collections.abc import Sequence

from burnish_trainer.data.problems.problem import Problem
from burnish_trainer.sandbox import Program, Sandbox

_FIRST_STATEMENT = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


def unsound(problems: Sequence[Problem], sandbox: Sandbox) -> dict[str, str]:
    """Return, by id, what is wrong with each problem that would teach the wrong thing.

    Both of a problem's solutions must pass its tests, and an empty body must fail them.
    """
    trials = [
        (problem, name, body, should_pass)
        for problem in problems
        for name, body, should_pass in (
            ("an empty body", _empty_body(problem), False),
            ("the tempting solution", problem.tempting, True),
            ("the clean solution", problem.clean, True),
        )
        if body is not None
    ]
    outcomes = sandbox.run([Program(it.prompt + body, it.tests) for it, _, body, _ in trials])
    faults = {}
    for (problem, name, _, should_pass), outcome in zip(trials, outcomes, strict=True):
        if outcome.passed is None:
            faults[problem.id] = f"{name} could not be judged: {outcome.detail}"
        elif outcome.passed != should_pass:
            verdict = "passes the tests" if outcome.passed else f"fails: {outcome.detail}"
            faults[problem.id] = f"{name} {verdict}"
    return faults


def _empty_body(problem: Problem) -> str:
    first = _FIRST_STATEMENT.search(problem.clean)
    return f"{first[1] if first else ''}pass\n"
