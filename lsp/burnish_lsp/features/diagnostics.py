"""Findings as diagnostics: pushed, unless the client pulls.

They are written as plain JSON. A file's are all sent at each key, and building them as the
protocol's objects would take as long as the analysis.
"""

from typing import Any

from lsprotocol import types

from burnish.quality.model.finding import Finding, Severity, Step
from burnish_lsp.features.refresh import Refresher
from burnish_lsp.features.wording import cwe_url, not_judged
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.positions import Pair, Positions
from burnish_lsp.transport.server import BurnishServer

SOURCE = "Burnish"
NOT_JUDGED = "not-judged"
LEVELS: dict[Severity, types.DiagnosticSeverity] = {
    "info": types.DiagnosticSeverity.Hint,
    "low": types.DiagnosticSeverity.Information,
    "medium": types.DiagnosticSeverity.Warning,
    "high": types.DiagnosticSeverity.Warning,
    "critical": types.DiagnosticSeverity.Error,
}

Json = dict[str, Any]


def as_diagnostic(finding: Finding, view: View, positions: Positions) -> Json:
    """A finding, with its range in the document that it starts in."""
    document, local = view.module.localised(finding)
    bounds = positions.bounds(document.lines, local)
    item = _diagnostic(bounds, finding.message, LEVELS[finding.severity], finding.rule)
    if finding.cwe:
        item["codeDescription"] = {"href": cwe_url(finding.cwe)}
    if finding.flow:
        item["relatedInformation"] = [_related(step, view) for step in finding.flow]
    return item


def _related(step: Step, view: View) -> Json:
    if step.path and view.root and view.root / step.path != view.module.path:
        uri, line = (view.root / step.path).as_uri(), step.line
    else:
        document, line = view.module.locate(step.line)
        uri = document.uri
    start = {"line": line - 1, "character": 0}
    return {
        "location": {"uri": uri, "range": {"start": start, "end": start}},
        "message": step.message,
    }


def _diagnostic(bounds: tuple[Pair, Pair], message: str, level: int, code: str) -> Json:
    start, end = ({"line": line, "character": character} for line, character in bounds)
    where = {"start": start, "end": end}
    return {"range": where, "message": message, "severity": level, "code": code, "source": SOURCE}


class Diagnostics:
    """Made during `initialize`, as what it offers depends on the client.

    A notebook's cells are pushed until the client pulls one: some clients pull only for files.
    """

    def __init__(self, server: BurnishServer, scores: Scoreboard) -> None:
        self._server = server
        self._scores = scores
        self._pulls_files = server.client_can("text_document.diagnostic") is not None
        self._pulls_cells = False
        self._refreshes = bool(server.client_can("workspace.diagnostics.refresh_support"))
        self._refresher = Refresher(server, types.WORKSPACE_DIAGNOSTIC_REFRESH, self._render)
        self._pushed: dict[str, tuple[int, list[Json]]] = {}
        scores.subscribers.append(self._show)
        if self._pulls_files:
            options = types.DiagnosticOptions(False, False, "burnish")
            server.on(types.TEXT_DOCUMENT_DIAGNOSTIC, self._pull, options)

    def closed(self, uri: str) -> None:
        """Clear a document's diagnostics."""
        self._refresher.forget(uri)
        if self._pushed.pop(uri, None):
            self._publish(uri, None, [])

    def _show(self, view: View) -> None:
        if self._pulls_cells if view.module.is_notebook else self._pulls_files:
            if self._refreshes:
                self._refresher.check(view)
            return
        self._clear_former_cells(view)
        for document in view.module.parts:
            news = (document.version, self._render(view, document))
            if self._pushed.get(document.uri) != news:
                self._pushed[document.uri] = news
                self._publish(document.uri, *news)

    def _clear_former_cells(self, view: View) -> None:
        """A cell that became Markdown, or another language, stays open."""
        if view.module.is_notebook:
            for document in self._server.documents:
                if document.notebook == view.module.uri and not view.module.part(document.uri):
                    self.closed(document.uri)

    def _publish(self, uri: str, version: int | None, items: list[Json]) -> None:
        params: Json = {"uri": uri, "diagnostics": items}
        if version is not None:
            params["version"] = version
        self._server.protocol.notify_as_is(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    async def _pull(self, params: types.DocumentDiagnosticParams) -> Json:
        uri = params.text_document.uri
        # A client that cannot be told to pull again has to wait for the slower analyzers.
        if not self._refreshes:
            self._scores.hurry(uri)
        view = await self._scores.view(uri, settled=not self._refreshes)
        document = view.module.part(uri) if view else None
        if view is None or document is None:
            return {"kind": "full", "items": []}
        if view.module.is_notebook and not self._pulls_cells:
            self._hand_cells_over()
        items = self._render(view, document)
        self._refresher.served(document, items)
        return {"kind": "full", "items": items}

    def _hand_cells_over(self) -> None:
        self._pulls_cells = True
        for uri in list(self._pushed):
            self.closed(uri)

    def _render(self, view: View, document: Document) -> list[Json]:
        if view.excluded or not self._server.settings.diagnostics_enabled:
            return []
        module, positions = view.module, self._server.positions
        items = [
            as_diagnostic(finding, view, positions)
            for finding in view.drawn
            if module.locate(finding.line)[0] is document
        ]
        if view.report.error is not None:
            home, line = module.locate(view.report.error_line or 1)
            if home is document:
                where = positions.whole_line(document.lines, line)
                level = types.DiagnosticSeverity.Information
                text = not_judged(view.report.error)
                items.append(_diagnostic(where, text, level, NOT_JUDGED))
        return items
