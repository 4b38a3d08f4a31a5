"""The findings that the Ruff extension draws already.

Ruff is run as that extension runs it, with the project's own configuration, so that its selected
rules, per-file ignores, exclusions and `noqa` comments all count.
"""

import json
import logging
import subprocess
from pathlib import Path

from burnish.quality.model.finding import Finding
from burnish.quality.rules.catalogue import find_rule
from burnish.quality.tools.ruff import RUFF
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.transport.settings import EditorSettings

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
_READ_ONLY = ("--no-fix", "--no-fix-only", "--no-cache", "--exit-zero", "--force-exclude")

# A rule's id, and a line that Ruff marks for it.
Marks = frozenset[tuple[str, int]]


def ruff_marks(module: OpenModule, path: Path, settings: EditorSettings) -> Marks:
    """What Ruff reports of this text at this path. Nothing, if it cannot run."""
    if module.path is None and not module.uri.startswith("untitled:"):
        return frozenset()  # The Ruff extension leaves virtual file systems alone.
    if module.is_notebook:
        path = path.with_suffix(".ipynb")
    command = [RUFF.find_program(), "check", *_READ_ONLY, "--output-format=json"]
    command += [*_selection(settings), f"--stdin-filename={path}", "-"]
    try:
        done = subprocess.run(
            command,
            input=_content(module).encode(errors="replace"),
            capture_output=True,
            cwd=next(folder for folder in path.parents if folder.is_dir()),
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
        reported = json.loads(done.stdout or "[]")
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        log.warning("Ruff failed on %s, so no finding is hidden: %s", path, error)
        return frozenset()
    return frozenset(
        (rule.id, module.line_of(module.parts[(item.get("cell") or 1) - 1].uri, line))
        for item in reported
        if (rule := find_rule(item["code"] or ""))
        for line in range(item["location"]["row"], item["end_location"]["row"] + 1)
    )


def is_marked(finding: Finding, marks: Marks) -> bool:
    """Whether Ruff marks the same weakness on the finding's first line."""
    return (finding.rule, finding.line) in marks


def _content(module: OpenModule) -> str:
    if not module.is_notebook:
        return module.source
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.text}
        for cell in module.parts
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _selection(settings: EditorSettings) -> list[str]:
    lists = {
        "select": settings.ruff_select,
        "extend-select": settings.ruff_extend_select,
        "ignore": settings.ruff_ignore,
    }
    return [f"--{flag}={','.join(codes)}" for flag, codes in lists.items() if codes]
