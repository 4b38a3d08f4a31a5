"""How quiet the score is on well-kept code: the standard library and five popular packages.

    python bench/real_code.py [--sample N] [--seed S] [--with-tests] [PACKAGE...]

A sample is of the findings of medium or worse, each with its code, to be labelled real or false.
Exits with 1 if an analyzer failed, or if high and critical findings pass one in 1,000 lines.
"""

import argparse
import importlib.util
import random
import sys
import sysconfig
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from burnish.project.batches import Effort
from burnish.project.content import read_bytes
from burnish.project.scored import Scored
from burnish.project.scoring import ScoringJob, score_jobs
from burnish.project.settings import Settings
from burnish.project.sources import parse_source
from burnish.quality.model.finding import WEIGHTS, Finding, Severity

PACKAGES = ("stdlib", "click", "httpx", "jinja2", "requests", "rich")
TEST_FOLDERS = {"test", "tests", "idle_test"}
LINES_ABOVE, LINES_BELOW = 6, 3


def folder_of(package: str) -> Path:
    if package == "stdlib":
        return Path(sysconfig.get_path("stdlib"))
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        sys.exit(f"The package {package} is not installed. Install it, or name others.")
    return Path(spec.submodule_search_locations[0])


def score_folder(folder: Path, *, with_tests: bool, processes: int | None) -> list[Scored]:
    """Under the default settings, whatever project the folder is installed in."""
    left_out = {"site-packages"} | (set() if with_tests else TEST_FOLDERS)
    settings = Settings(folder)
    jobs = [
        ScoringJob(path, settings, path.read_bytes)
        for path in sorted(folder.rglob("*.py"))
        if left_out.isdisjoint(path.relative_to(folder).parts)
    ]
    return score_jobs(jobs, Effort(processes))


def at_least(severity: Severity, results: Sequence[Scored]) -> list[tuple[str, Finding]]:
    return [
        (result.report.path, finding)
        for result in results
        for finding in result.report.findings
        if WEIGHTS[finding.severity] >= WEIGHTS[severity]
    ]


def print_figures(name: str, results: Sequence[Scored]) -> float:
    """Returns the high and critical findings in 1,000 lines."""
    lines = sum(result.lines for result in results)
    medium, high = (len(at_least(severity, results)) for severity in ("medium", "high"))
    rate = 1000 * high / max(lines, 1)
    unjudged = sum(result.report.error is not None for result in results)
    print(
        f"{name}: {len(results):,} files, {lines:,} lines, {unjudged} not judged, "
        f"{medium:,} medium or worse, {high} high or critical "
        f"({rate:.2f} in 1,000 lines)"
    )
    return rate


def print_finding(number: int, path: str, finding: Finding) -> None:
    print(f"\n{number}. {finding.rule} ({finding.severity}) {path}:{finding.line}")
    print(f"   {finding.message}")
    lines = parse_source(read_bytes(Path(path)), Path(path)).code.split("\n")
    first = max(finding.line - LINES_ABOVE, 1)
    for line, text in enumerate(lines[first - 1 : finding.line + LINES_BELOW], first):
        print(f"{'>' if line == finding.line else ' '}{line:5} {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="*", default=PACKAGES, metavar="PACKAGE")
    parser.add_argument("--sample", type=int, default=0, help="findings to print with their code")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--with-tests", action="store_true", help="score test folders too")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    results: list[Scored] = []
    for package in arguments.packages:
        scored = score_folder(
            folder_of(package), with_tests=arguments.with_tests, processes=arguments.jobs
        )
        print_figures(package, scored)
        results += scored
    rate = print_figures("all", results)
    for result in results:
        if result.report.error:
            print(f"not judged: {result.report.path}: {result.report.error}")
    findings = at_least("medium", results)
    for rule, count in Counter(finding.rule for _, finding in findings).most_common():
        print(f"{count:6} {rule}")
    sample = random.Random(arguments.seed).sample(findings, min(arguments.sample, len(findings)))
    for number, (path, finding) in enumerate(sorted(sample, key=lambda it: it[1].rule), 1):
        print_finding(number, path, finding)
    sys.exit(rate > 1 or any(not result.repeatable for result in results))


if __name__ == "__main__":
    main()
