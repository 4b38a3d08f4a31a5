"""Times the real commands, each with one worker and a home folder of its own."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.gate.replay import python_commits


def timed(folder: Path, home: Path, *arguments: str) -> tuple[float, float, dict]:
    """Seconds on the clock, seconds of processor time, and the report."""
    command = [sys.executable, "-P", "-m", "burnish", *arguments, "--format=json", "--jobs=1"]
    start, before = time.perf_counter(), os.times()
    environment = os.environ | {"BURNISH_HOME": str(home)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    seconds, after = time.perf_counter() - start, os.times()
    if not done.stdout:
        sys.exit(done.stderr.decode())
    return seconds, sum(after[2:4]) - sum(before[2:4]), json.loads(done.stdout)


def time_gate(top: Path, count: int) -> None:
    """The cache knows each commit's parent, and not the commit."""
    with tempfile.TemporaryDirectory() as scratch:
        clone, home = Path(scratch, "clone"), Path(scratch, "home")

        def git(*arguments: str | Path) -> None:
            subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True)

        clone.mkdir()
        git("clone", "--shared", "--no-checkout", top, clone)
        git("sparse-checkout", "set", "--no-cone", "*.py", "*.toml", ".gitignore")
        commits = python_commits(top, count)
        git("checkout", f"{commits[0]}^")
        project = timed(clone, home, "score")[2]["project"]
        runs = []
        for commit in commits:
            git("checkout", commit)
            runs.append(timed(clone, home, "score", "--since=HEAD^", "--fail-on=medium"))
    lines = project["lines"] + (project["tests"] or {"lines": 0})["lines"]
    clock, processor = ([run[column] for run in runs] for column in (0, 1))
    print(
        f"{top.name}, {lines:,} lines, {len(runs)} commits: "
        f"median {statistics.median(clock):.2f} s "
        f"({statistics.median(processor):.2f} s of processor time), longest {max(clock):.2f} s"
    )


def time_trend(top: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cold = timed(top, Path(scratch, "score"), "score")[1]
        _, first, trend = timed(top, Path(scratch, "trend"), "trend")
        again = timed(top, Path(scratch, "trend"), "trend")[1]
    points = trend["points"]
    print(
        f"{top.name}, in processor time: a cold run {cold:.1f} s; {len(points)} points "
        f"{first:.1f} s, or {first / cold:.1f} cold runs; again {again:.1f} s. "
        f"Score {points[0]['score']} to {points[-1]['score']}, "
        f"tests {points[0]['tests']} to {points[-1]['tests']}."
    )
