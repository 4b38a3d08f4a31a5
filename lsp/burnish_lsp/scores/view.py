"""Everything that the editor shows of one version of a module."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.model.report import FunctionScore, Report
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.transport.documents import Document


@dataclass(frozen=True)
class View:
    """While the module cannot be judged, `report` has the error beside the last good figures.

    `drawn` are the findings that the settings leave as diagnostics. `stale` are the lines of the
    functions edited since they were last judged. `committed` is the last commit's report.
    The paths in a finding's flow count from `root`.
    """

    module: OpenModule
    report: Report
    settled: bool
    options: Options = field(default_factory=Options)
    drawn: list[Finding] = field(default_factory=list)
    stale: frozenset[int] = frozenset()
    committed: Report | None = None
    excluded: bool = False
    root: Path | None = None

    @property
    def held(self) -> bool:
        """Whether the file's figures are those of an earlier version."""
        return self.report.error is not None and self.report.score is not None

    @property
    def change(self) -> int | None:
        """The file's score less its score at the last commit."""
        if self.committed is None or self.committed.score is None or self.report.score is None:
            return None
        return self.report.score - self.committed.score

    def drawn_between(
        self, document: Document, start: tuple[int, int], end: tuple[int, int]
    ) -> list[Finding]:
        """The drawn findings that touch a stretch of a document, given as (line, column)."""
        return [
            finding
            for finding in self.drawn
            for home, local in [self.module.localised(finding)]
            if home is document
            and (local.line, local.column) <= end
            and start <= (local.end_line, local.end_column)
        ]

    def function_changes(self) -> dict[int, int]:
        """Each function's score less its score at the last commit, by its line."""
        before: dict[str, deque[int]] = {}
        for function in self.committed.functions if self.committed else []:
            before.setdefault(function.name, deque()).append(function.score)
        # A name can come twice, as a property's getter and setter do. They pair up in order.
        return {
            function.line: function.score - before[function.name].popleft()
            for function in self.report.functions
            if before.get(function.name)
        }

    def findings_by_function(self) -> dict[int, list[Finding]]:
        """The findings of each function, by its line. Each belongs to the innermost one."""
        owners: dict[int, FunctionScore] = {}
        for function in sorted(self.report.functions, key=lambda function: function.line):
            owners.update(
                dict.fromkeys(range(function.first_line, function.end_line + 1), function)
            )
        grouped: dict[int, list[Finding]] = {f.line: [] for f in self.report.functions}
        for finding in self.report.findings:
            if owner := owners.get(finding.line):
                grouped[owner.line].append(finding)
        return grouped
