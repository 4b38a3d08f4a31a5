"""Times `burnish score` on a project: cold, after an edit, and at ten times its size.

    python -m bench.project FOLDER... [--peer PYTHON] [--times 10]

The project is a copy of the folders' Python files. The larger one holds it so many times, each
file with a comment of its own, so that the cache hides nothing. An edit adds a function to a file
that is drawn at random. The peer is a Python that has another release of Burnish.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from burnish.quality.model.naming import is_test_file

MEGABYTE = 1024 * 1024
SAMPLE_SECONDS = 0.1
EDITS = 7


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def copy_project(sources: list[Path], target: Path) -> int:
    """Each source stays a folder that its imports count from. Returns the lines copied."""
    lines = 0
    for source in sources:
        for path in sorted(source.rglob("*.py")):
            copy = target / source.name / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data := path.read_bytes() + f"\n# {target.name}\n".encode())
            lines += data.count(b"\n") - 2
    return lines


def resident_megabytes(process: psutil.Process) -> float:
    """Of a process and all below it. Pages that they share count once for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
    return total / MEGABYTE


def score(python: str, project: Path, home: str, *, watch_memory: bool = False) -> Run:
    """One run of the real command."""
    command = [python, "-P", "-m", "burnish", "score", project, "--format=json", "-o", os.devnull]
    peak, start, before = 0.0, time.perf_counter(), os.times()
    with psutil.Popen(command, env=os.environ | {"BURNISH_HOME": home}) as process:
        while watch_memory and process.poll() is None:
            peak = max(peak, resident_megabytes(process))
            time.sleep(SAMPLE_SECONDS)
    return Run(time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), peak)


def measure(name: str, python: str, project: Path) -> None:
    files = [it for it in sorted(project.rglob("*.py")) if not is_test_file(it.as_posix())]
    with tempfile.TemporaryDirectory() as home:
        cold, edited = score(python, project, home, watch_memory=True), []
        again = score(python, project, home)
        for path in random.Random(0).sample(files, EDITS):
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n\ndef size_{time.time_ns()}(items):\n    return len(items)\n")
            edited.append(score(python, project, home).seconds)
    print(
        f"| {name} | {cold.cpu_seconds:.1f} s | {cold.megabytes:.0f} MB | {again.seconds:.2f} s "
        f"| {statistics.median(edited):.2f} s |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--times", type=int, default=10)
    asked = parser.parse_args()
    print("| | Cold, CPU | Peak memory | Again | After one edit |")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        lines = copy_project(asked.sources, small)
        measure(f"{lines:,} lines", sys.executable, small)
        if asked.peer:
            measure("The same, by the peer", asked.peer, small)
        lines = sum(copy_project(asked.sources, large / f"copy{n}") for n in range(asked.times))
        if lines:
            measure(f"{lines:,} lines", sys.executable, large)


if __name__ == "__main__":
    main()
