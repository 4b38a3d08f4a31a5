"""Judges each commit as the hook would, and counts the failures."""

import ast
import os
import sys
import tomllib
import warnings
from collections import Counter
from pathlib import Path

from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.run import as_grave_as
from burnish.project.since import score_change
from burnish.project.span import Since
from burnish.project.warm import Warm
from burnish.system.git import git_fields

LABELS = Path(__file__).with_name("labels.toml")


def python_commits(top: Path, count: int) -> list[str]:
    """Oldest first. A merged branch is one change, as its pull request was."""
    log = ("log", "--first-parent", "--min-parents=1", "-z", "--format=%H", f"-{count}")
    return git_fields(top, *log, "--", "*.py")[::-1]


def syntax(code: bytes) -> str:
    """The same for texts that differ only in comments, docstrings and layout."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant(None)
    return ast.dump(tree)


def is_cosmetic(top: Path, commit: str) -> bool:
    before, after = git.blobs_of(top, f"{commit}^"), git.blobs_of(top, commit)
    names = {name for name, _ in before.items() ^ after.items() if name.endswith(".py")}
    if not names <= before.keys() & after.keys():
        return False
    code = git.read_blobs(top, (side[name] for side in (before, after) for name in names))
    try:
        return all(syntax(code[before[it]]) == syntax(code[after[it]]) for it in names)
    except SyntaxError:
        return False


def replay(top: Path, count: int, failures: Path | None) -> None:
    labels = tomllib.loads(LABELS.read_text("utf-8"))
    tally: Counter[str] = Counter()
    effort = Effort(1, warm=Warm())
    for commit in python_commits(top, count):
        os.environ.update(PRE_COMMIT_FROM_REF=f"{commit}^", PRE_COMMIT_TO_REF=commit)
        results = score_change([top], [], Since("HEAD", by_pre_commit=True), effort).results
        grave = as_grave_as("medium", results)
        cosmetic = is_cosmetic(top, commit)
        tally.update(commits=1, cosmetic=cosmetic, failed=bool(grave))
        if errors := [f"{it.report.path}: {it.report.error}" for it in results if it.report.error]:
            tally.update(unjudged=1)
            print(commit[:10], *errors, file=sys.stderr)
        if not grave:
            continue
        label = next((it for it in labels if commit[:10] in labels[it]), "unlabelled")
        tally.update({label: 1, "cosmetic and failed": cosmetic})
        if failures:
            lines = [
                f"{commit[:10]} {label} {scored.report.path}:{it.line} {it.severity} "
                f"{it.rule}: {it.message}\n"
                for scored in results
                for it in as_grave_as("medium", [scored])
            ]
            with failures.open("a", encoding="utf-8") as file:
                file.writelines(lines)
    print(f"{top.name}: " + ", ".join(f"{n} {name}" for name, n in tally.items()))
