"""The gate and the trend on real repositories, which are not changed.

    python -m bench.gate replay REPO... [--commits 200] [--failures FILE]
    python -m bench.gate time REPO... [--commits 15]
    python -m bench.gate trend REPO...

Each takes the last commits of the main line that change Python.
"""

import argparse
from pathlib import Path

from bench.gate.replay import replay
from bench.gate.timing import time_gate, time_trend


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=("replay", "time", "trend"))
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--commits", type=int)
    parser.add_argument("--failures", type=Path, help="add each failure's report here, to label")
    asked = parser.parse_args()
    for repository in map(Path.resolve, asked.repositories):
        if asked.measure == "replay":
            replay(repository, asked.commits or 200, asked.failures)
        elif asked.measure == "time":
            time_gate(repository, asked.commits or 15)
        else:
            time_trend(repository)


if __name__ == "__main__":
    main()
