"""Marks the vulnerable dependencies in open lock and requirements files."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from burnish.errors import BurnishError
from burnish_lsp.features.diagnostics import SOURCE
from burnish_lsp.transport.documents import Document, Documents, local_path
from burnish_lsp.transport.server import BurnishServer

VULNERABLE = "vulnerable-dependency"
NOT_CHECKED = "not-checked"
_QUIET_SECONDS = 0.15


class Advisories:
    """These files are no Python, so they are kept apart from `server.documents`.

    Their diagnostics are pushed to every client. The advisories are read anew each time.
    """

    def __init__(self, server: BurnishServer) -> None:
        self.documents = Documents(server.positions)
        self._server = server
        self._checks: dict[str, asyncio.Task[None]] = {}

    def takes(self, item: types.TextDocumentItem) -> bool:
        """Whether a document is one of these files."""
        if item.language_id == "python":
            return False
        from burnish.audit.manifests import is_manifest

        path = local_path(item.uri)
        return path is not None and (is_manifest(path) or item.language_id == "pip-requirements")

    def touch(self, uri: str) -> None:
        """A file was opened, edited, saved or closed."""
        if check := self._checks.pop(uri, None):
            check.cancel()
        if document := self.documents.get(uri):
            self._checks[uri] = asyncio.create_task(self._check(document))
        else:
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    async def _check(self, document: Document) -> None:
        await asyncio.sleep(_QUIET_SECONDS)
        found = await asyncio.to_thread(lambda: list(self._diagnostics(document)))
        params = types.PublishDiagnosticsParams(document.uri, found, document.version)
        self._server.text_document_publish_diagnostics(params)

    def _diagnostics(self, document: Document) -> Iterator[types.Diagnostic]:
        from burnish.audit.check import audit
        from burnish.audit.manifests import parse_manifest

        path = document.path or Path()
        try:
            result = audit({path: parse_manifest(document.text.removeprefix("\ufeff"), path)})
        except BurnishError as error:
            yield self._note(document, 1, f"Not checked: {error}")
            return
        if result.age_warning:
            yield self._note(document, 1, f"Not fully checked: {result.age_warning}")
        for _, line, cause in result.errors:
            yield self._note(document, line, f"Not checked: {cause}")
        for checked in result.vulnerable:
            package = f"{checked.dependency.name} {checked.dependency.version}"
            for it in checked.vulnerabilities:
                yield types.Diagnostic(
                    self._range(document, checked.dependency.line),
                    f"{package} is vulnerable: {it.names}. {it.remedy} {it.summary}".strip(),
                    types.DiagnosticSeverity.Warning,
                    VULNERABLE,
                    types.CodeDescription(it.url),
                    SOURCE,
                )

    def _note(self, document: Document, line: int, message: str) -> types.Diagnostic:
        level = types.DiagnosticSeverity.Information
        return types.Diagnostic(
            self._range(document, line), message, level, NOT_CHECKED, source=SOURCE
        )

    def _range(self, document: Document, line: int) -> types.Range:
        start, end = self._server.positions.whole_line(document.lines, line)
        return types.Range(types.Position(*start), types.Position(*end))
