"""Scores OWASP's BenchmarkPython beside bandit and ruff.

    python -m bench.owasp PATH_TO_BenchmarkPython

A tool marks a case if it reports that case's kind of weakness in its file. Its figure is the true
positive rate less the false positive rate, as a mean of the categories. A third of the cases need
Python 3.12.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from burnish.project.batches import Effort
from burnish.project.scoring import score_paths
from burnish.quality.model.finding import WEIGHTS

# The benchmark's CWE for each that a tool gives to the same weakness.
SAME_AS = {95: 94, 338: 330, 327: 328}
# Bandit's tests, and so ruff's, by the weakness that they are about. Its own CWEs are too wide.
PEER_TESTS = {
    78: "602 603 604 605 606 607",
    94: "102 307",
    502: "301 302 506",
    328: "303 324",
    89: "608 610 611",
    330: "311",
    79: "308 701 702 703 704",
    611: "313 314 315 316 317 318 319 320",
}
PEER_CWE = {number: cwe for cwe, numbers in PEER_TESTS.items() for number in numbers.split()}


def burnish(root):
    """The marks at each of two lowest severities."""
    results = score_paths([root], Effort(cache=False))
    if unjudged := sum(it.report.error is not None for it in results):
        print(f"{unjudged} files were not judged.", file=sys.stderr)
    return {
        f"Burnish, {name}": {
            (it.path.stem, SAME_AS.get(finding.cwe, finding.cwe))
            for it in results
            for finding in it.report.findings
            if WEIGHTS[finding.severity] >= WEIGHTS[lowest]
        }
        for name, lowest in (("medium+", "medium"), ("any", "info"))
    }


def peers(root):
    def output(*command):
        done = subprocess.run([sys.executable, "-m", *command, root], capture_output=True)
        return json.loads(done.stdout)

    bandit = output("bandit", "-q", "-f", "json", "-r")["results"]
    ruff = output("ruff", "check", "--isolated", "-n", "--select=S", "--output-format=json")
    return {
        name: {(Path(it["filename"]).stem, PEER_CWE.get(it[key][1:])) for it in found}
        for name, found, key in (("bandit", bandit, "test_id"), ("ruff", ruff, "code"))
    }


def gain(cases, marks):
    rates = []
    for is_real in (True, False):
        marked = [(name, cwe) in marks for name, real, cwe in cases if real == is_real]
        rates.append(sum(marked) / len(marked) if marked else 0)
    return 100 * (rates[0] - rates[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--wrong", action="store_true", help="list Burnish's misses, and no peers")
    asked = parser.parse_args()
    categories = defaultdict(list)
    with next(asked.root.glob("expectedresults-*.csv")).open(encoding="utf-8") as file:
        for name, category, real, cwe, *_ in csv.reader(it for it in file if it[0] != "#"):
            categories[category].append((name, real == "true", int(cwe)))
    tools = burnish(asked.root) | ({} if asked.wrong else peers(asked.root))
    print("| Category | Cases |", " | ".join(tools), "|")
    for category, cases in sorted(categories.items()):
        figures = (f"{gain(cases, marks):+.0f}" for marks in tools.values())
        print(f"| {category} | {len(cases)} |", " | ".join(figures), "|")
        for name, real, cwe in cases if asked.wrong else ():
            if ((name, cwe) in tools["Burnish, medium+"]) != real:
                print("   ", name, "missed" if real else "false")
    means = (sum(gain(it, marks) for it in categories.values()) for marks in tools.values())
    print("| Mean | |", " | ".join(f"{it / len(categories):+.0f}" for it in means), "|")


if __name__ == "__main__":
    main()
