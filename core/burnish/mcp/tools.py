"""What an agent can ask. The methods' docstrings are what it reads."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.project.batches import Effort
from burnish.project.discovery import SUFFIXES, python_files
from burnish.project.paths import is_regular_file
from burnish.project.revision import Revision, disk_readers
from burnish.project.rewriting import FileFixer
from burnish.project.run import as_grave_as
from burnish.project.scored import Scored
from burnish.project.scoring import jobs_for
from burnish.project.since import score_change
from burnish.project.span import Since
from burnish.quality.manual import describe
from burnish.quality.model.finding import Severity
from burnish.quality.rules.catalogue import rule_named
from burnish.reports.diff import unified
from burnish.reports.json import change_fields, file_fields


class ProjectTools:
    """Paths that lead out of the folder, by `..` or by a link, are refused or passed over."""

    def __init__(self, folder: Path) -> None:
        self._root = folder.resolve()

    def score_file(self, path: str) -> dict[str, Any]:
        """Score a saved Python file or notebook. Gives its score, each function's, and findings
        with their rule, severity and line."""
        return file_fields(self._from_root(self._score(self._file(path))))

    def score_change(self, since: str = "HEAD", fail_on: Severity = "medium") -> dict[str, Any]:
        """Judge the work since a git commit or branch, by default what is not committed. Gives the
        findings added, worsened and fixed, the suppressions added, and scores before and after.
        `passed` is false if a finding as grave as `fail_on` is added or worsened, or if a changed
        file cannot be judged."""
        files = python_files([self._root])
        change = score_change([self._root], files, Since(since, within=self._root), Effort())
        failed = as_grave_as(fail_on, change.results) or any(
            it.report.error for it in change.results
        )
        files_now = [
            replace(
                it,
                before=it.before and self._from_root(it.before),
                after=it.after and self._from_root(it.after),
            )
            for it in change.files
        ]
        fields = change_fields(replace(change, files=files_now))
        for file in fields["files"]:
            file["functions"] = [it for it in file["functions"] if it["before"] != it["after"]]
        return {"passed": not failed} | fields

    def explain_rule(self, rule: str) -> str:
        """Explain a rule, given its id or a ruff, bandit or ty code: why it matters, with a weak
        and a better example."""
        return describe(rule_named(rule))

    def get_fixes(self, path: str, unsafe: bool = False) -> str:
        """The fixes and refactorings for a file that Burnish has shown to keep its behaviour, as a
        unified diff for `git apply`. With `unsafe`, also those that remove a finding but may change
        behaviour, as security fixes do: run the tests after them. Empty if there are none. The
        file is not changed."""
        file = self._file(path)
        scored = self._score(file)
        if scored.report.error:
            raise BurnishError(f"{path} cannot be judged: {scored.report.error}")
        fixed = FileFixer([self._root], jobs_for([file]), [scored], Effort()).fixed(unsafe=unsafe)
        if fixed.failed:
            raise BurnishError(f"{path} cannot be fixed: {fixed.failed[file]}")
        name = self._name(file)
        try:
            return "".join(unified(name, *it).decode() for it in fixed.changed.values())
        except UnicodeDecodeError as error:
            raise BurnishError(f"{name} is not UTF-8. Run `burnish score --fix` on it.") from error

    def _file(self, path: str) -> Path:
        file = Path(os.path.realpath(self._root / path.replace("\0", "")))
        if not file.is_relative_to(self._root):
            raise BurnishError(f"{path} is outside the project. Name a file in {self._root}.")
        if not is_regular_file(file) or file.suffix not in (*SUFFIXES, ".pyi"):
            raise BurnishError(f"{path} is no Python file or notebook. Name one in {self._root}.")
        return file

    def _score(self, file: Path) -> Scored:
        inside = (
            it for it in python_files([self._root]) if it.resolve().is_relative_to(self._root)
        )
        files = disk_readers(self._root, map(self._name, (*inside, file)))
        return Revision(self._root, files).score([self._name(file)], Effort())[self._name(file)]

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _from_root(self, scored: Scored) -> Scored:
        return replace(scored, report=replace(scored.report, path=self._name(scored.path)))
