"""Time the reward against `ruff check` and, if given, the paper's analyzer.

    python bench/rewards.py [--paper PYTHON] [--snippets N]

PYTHON is the interpreter of an environment in which github.com/MaximeRobeyns/codequal_analyzer is
installed. The snippets are the rules' own examples, each made distinct so that none is answered
from a cache. Times are by the clock, so they include the analyzers' processes.
"""

import argparse
import json
import os
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from ruff import find_ruff_bin

from burnish import quality_reward
from burnish.quality.reward.judge import judge_completions
from burnish.quality.rules.catalogue import all_rules, ruff_codes

PAPER = """
import json, sys, time
from pycq_analyzer.api import assess_code_string
snippets = json.load(sys.stdin)
assess_code_string(snippets[0])
start = time.perf_counter()
scores = [assess_code_string(snippet) for snippet in snippets]
print((time.perf_counter() - start) / len(scores))
"""
FILLER = '''
def total_{n}(rows, limit):
    """Add up the prices of the first rows."""
    total = 0
    for row in rows[:limit]:
        if row.price > {n}:
            total += row.price
    return total

'''


def make_snippets(count: int) -> list[str]:
    """Two examples a snippet, weak and fixed mixed, of about the length of a model's answer."""
    rules = all_rules().values()
    examples = [code for rule in rules for code in (rule.bad, rule.good) if code.count("\n") < 25]
    pairs = zip(cycle(examples), islice(cycle(examples), 7, None))
    return [f"{a}\n\n{b}\nSERIAL = {n}\n" for n, (a, b) in zip(range(count), pairs, strict=False)]


def seconds(call, *arguments, **keywords) -> float:
    start = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - start


def ruff_seconds(snippets: list[str]) -> float:
    """With only the rules that Burnish takes from ruff."""
    command = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--preview", "--exit-zero"]
    command += ["--select", ",".join(ruff_codes()), "-"]
    run = {"capture_output": True, "check": True}
    return median(seconds(subprocess.run, command, input=code.encode(), **run) for code in snippets)


def paper_seconds(python: Path, snippets: list[str]) -> float:
    # It finds pylint, bandit and the rest on PATH, and silently skips any that are not there.
    path = f"{python.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [python, "-c", PAPER],
        input=json.dumps(snippets),
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return float(done.stdout.split()[-1])


def guard_seconds(lines: int) -> float:
    """One completion, in the middle of a file, after each further key."""
    functions = [FILLER.format(n=n) for n in range(lines // FILLER.count("\n"))]
    before, after = "".join(functions[::2]), "".join(functions[1::2])
    prefix = f"import os\n{before}def run(name):\n    command = 'ls ' + name\n    status = "
    suffix = f"\n    return status\n{after}"
    typed = [f"{prefix}{n} + " for n in range(40)]
    return median(
        seconds(judge_completions, text, suffix, ["os.system(command)"]) for text in typed
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--paper", type=Path, metavar="PYTHON")
    parser.add_argument("--snippets", type=int, default=512)
    parser.add_argument("--paper-snippets", type=int, default=8)
    arguments = parser.parse_args()

    snippets = make_snippets(arguments.snippets)
    # This one has every analyzer start, bandit too.
    first = seconds(quality_reward, [""], [all_rules()["unpinned-download"].bad])
    each = seconds(quality_reward, [""] * len(snippets), snippets) / len(snippets)
    lines = sum(snippet.count("\n") for snippet in snippets) / len(snippets)
    print(f"{len(snippets)} snippets of {lines:.0f} lines on average")
    print(f"first reward, with start-up  {first * 1000:8.1f} ms")
    print(f"each reward                  {each * 1000:8.2f} ms")
    ruff = ruff_seconds(snippets[:64])
    print(f"one ruff check process       {ruff * 1000:8.2f} ms  reward/ruff {each / ruff:.2f}")
    if arguments.paper:
        step = max(1, len(snippets) // arguments.paper_snippets)
        paper = paper_seconds(arguments.paper, snippets[::step])
        print(
            f"the paper's analyzer         {paper * 1000:8.0f} ms  paper/reward {paper / each:.0f}"
        )
    for size in (100, 1000, 10000):
        print(f"guard, {size:>6,} lines          {guard_seconds(size) * 1000:8.2f} ms")


if __name__ == "__main__":
    main()
