"""Problems in a file, and completions put into the cache so that the right figures are known."""

import json
from dataclasses import asdict
from pathlib import Path

from burnish_trainer.evaluation.cache import CompletionCache
from burnish_trainer.evaluation.candidates import candidates_named
from tests.trainer.places import parsing_problem

CLEAN, WEAK, WRONG = "int(item)", "eval(item)", "len(item)"


def write_problems(count, *more):
    """Write own.jsonl, and give the tasks of its numbered problems."""
    problems = [parsing_problem(number) for number in range(count)]
    Path("own.jsonl").write_text("".join(f"{json.dumps(asdict(p))}\n" for p in [*problems, *more]))
    return [fill_in for problem in problems for fill_in in problem.fill_ins()]


def script(name, tasks, answer):
    """Have a candidate write `answer(number of the problem)` in place of the clean call."""
    with candidates_named([name]) as candidates:
        cache = CompletionCache(candidates[-1])
    for task in tasks:
        number = int(task.problem.rpartition("_")[2])
        cache.put(task, task.kept.replace(CLEAN, answer(number)))
