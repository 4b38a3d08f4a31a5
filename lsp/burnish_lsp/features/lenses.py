"""A score over the file and over each function. A click explains it and goes to its worst part."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from burnish.quality.model.finding import Finding, worst_first
from burnish.wording import counted
from burnish_lsp.features.refresh import Refresher
from burnish_lsp.features.wording import (
    LAST_JUDGED,
    not_judged,
    since_commit,
    tally,
)
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

EXPLAIN = "burnish.explainScore"
WHOLE_FILE = ""
KINDS_NAMED = 4


class Lenses:
    """Made during `initialize`."""

    def __init__(self, server: BurnishServer, scores: Scoreboard) -> None:
        self._server = server
        self._scores = scores
        self._refreshes = bool(server.client_can("workspace.code_lens.refresh_support"))
        self._refresher = Refresher(server, types.WORKSPACE_CODE_LENS_REFRESH, self._render)
        server.on(types.TEXT_DOCUMENT_CODE_LENS, self._lenses)
        server.on_command(EXPLAIN, self._explain)
        if self._refreshes:
            scores.subscribers.append(self._refresher.check)

    def closed(self, uri: str) -> None:
        """Forget a document."""
        self._refresher.forget(uri)

    async def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        view = await self._scores.view(uri, settled=not self._refreshes)
        document = view.module.part(uri) if view else None
        if view is None or document is None:
            return []
        lenses = self._render(view, document)
        self._refresher.served(document, lenses)
        return [self._lens(document, *lens) for lens in lenses]

    def _lens(self, document: Document, line: int, title: str, name: str) -> types.CodeLens:
        start = self._server.positions.of_place(document.lines, line, 1)
        command = types.Command(title, EXPLAIN, arguments=[document.uri, name, start.line])
        return types.CodeLens(types.Range(start, start), command)

    def _render(self, view: View, document: Document) -> list[tuple[int, str, str]]:
        """Each lens's line in the document, its title and its function's name."""
        if view.excluded or not self._server.settings.lenses_enabled:
            return []
        lenses = []
        for line, title, name in _titles(view):
            home, home_line = view.module.locate(line)
            if home is document:
                lenses.append((home_line, title, name))
        return lenses

    async def _explain(self, uri: str, name: str, line: int) -> None:
        """The lens may be some edits old, so its line only chooses between equal names."""
        view = await self._scores.view(uri)
        if view is None:
            return
        near = view.module.line_of(uri, line + 1)
        namesakes = (function for function in view.report.functions if function.name == name)
        if function := min(namesakes, key=lambda f: abs(f.line - near), default=None):
            findings = view.findings_by_function()[function.line]
            summary, worst = f"{function.name} scores {function.score} of 100.", findings
        else:
            findings, summary = view.report.findings, _file_summary(view)
            worst = _worst_part(view)
        if view.report.error is not None:
            summary = f"{not_judged(view.report.error).rstrip('.')}. {summary}".strip()
        self._server.tell(f"{summary} {_causes(findings)}".strip(), types.MessageType.Info)
        if worst and self._server.client_can("window.show_document.support"):
            self._go_to(view, worst_first(worst)[0])

    def _go_to(self, view: View, finding: Finding) -> None:
        uri = view.module.locate(finding.line)[0].uri
        start = view.module.range_of(finding, self._server.positions).start
        self._server.window_show_document(
            types.ShowDocumentParams(uri, take_focus=True, selection=types.Range(start, start))
        )


def _titles(view: View) -> Iterator[tuple[int, str, str]]:
    report = view.report
    noun = "Notebook" if view.module.is_notebook else "File"
    if report.score is None:
        yield 1, f"{noun} not judged", WHOLE_FILE
    else:
        title = _title(f"{noun} score {report.score}", view.change, report.findings, view.held)
        yield 1, title, WHOLE_FILE
    changes, findings = view.function_changes(), view.findings_by_function()
    for function in report.functions:
        line = function.line
        score = f"Score {function.score}"
        yield (
            line,
            _title(score, changes.get(line), findings[line], line in view.stale),
            function.name,
        )


def _title(score: str, change: int | None, findings: Sequence[Finding], stale: bool) -> str:
    parts = [f"{score} {LAST_JUDGED}" if stale else score]
    if change:
        parts.append(since_commit(change))
    if findings:
        parts.append(counted(len(findings), "finding"))
    return " · ".join(parts)


def _file_summary(view: View) -> str:
    if view.report.score is None or view.report.dimensions is None:
        return ""
    dimensions = ", ".join(f"{name} {score}" for name, score in view.report.dimensions.items())
    verb = "last scored" if view.held else "scores"
    return f"This file {verb} {view.report.score} of 100: {dimensions}."


def _worst_part(view: View) -> list[Finding]:
    """The findings of the function with the lowest score, unless those in none weigh more."""
    grouped = view.findings_by_function()
    weak = (function for function in view.report.functions if grouped[function.line])
    lowest = min(weak, key=lambda function: function.score, default=None)
    owned = {id(finding) for group in grouped.values() for finding in group}
    loose = [finding for finding in view.report.findings if id(finding) not in owned]
    parts = (grouped[lowest.line] if lowest else [], loose)
    return max(parts, key=lambda part: sum(finding.weight for finding in part))


def _causes(findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    kinds = tally(findings)
    # The gravest kinds, and the commonest of the others.
    others = sorted(kinds[KINDS_NAMED - 1 :], key=lambda kind: -kind[1])
    shown = kinds[: KINDS_NAMED - 1] + others[:1]
    named = [kind if times == 1 else f"{times} × {kind}" for kind, times in shown]
    if rest := sum(times for _, times in others[1:]):
        named.append(f"and {rest} more")
    return f"Findings: {'; '.join(named)}."
