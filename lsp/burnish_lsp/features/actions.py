"""Code actions: mend, mend all that is safe, suppress here, and turn the rule off."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from burnish.quality.finding import Edit, Finding, worst_first
from burnish.quality.fixes import fix_source, safe_edits
from burnish.quality.suppressions import suppress
from burnish_lsp.documents import Document
from burnish_lsp.features.diagnostics import as_diagnostic
from burnish_lsp.features.edits import edits_to, workspace_edit
from burnish_lsp.features.rule_switch import turn_off_command
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.server import BurnishServer

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.burnish"
MEND_ALL = "Burnish: mend all that is safe to mend"
MOST_FINDINGS = 10


class Actions:
    """Made during `initialize`."""

    def __init__(self, server: BurnishServer, scores: Scoreboard) -> None:
        self._server = server
        self._scores = scores
        lazily = server.client_can("text_document.code_action.resolve_support.properties")
        self._resolves = "edit" in (lazily or ())
        options = types.CodeActionOptions([QUICK_FIX, FIX_ALL])
        server.on(types.TEXT_DOCUMENT_CODE_ACTION, self._actions, options)
        server.on(types.CODE_ACTION_RESOLVE, self._resolve)

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        # A quick view may be behind on what an edit did to other lines, and a fix must not be.
        by_hand = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if by_hand or params.context.only:
            self._scores.hurry(params.text_document.uri)
        asked = await self._scores.view_as_asked(params.text_document.uri, settled=True)
        if asked is None:
            return []
        view, document = asked
        only, place = params.context.only, self._server.positions.place
        start, end = (place(document.lines, at) for at in (params.range.start, params.range.end))
        here = worst_first(view.drawn_between(document, start, end))[:MOST_FINDINGS]
        here = here if _wanted(QUICK_FIX, only) else []
        kinds = self._kinds_of_mend_all(view, here, only)
        mend_all = [await self._mend_all(view, document, kind) for kind in kinds]
        return [*self._mends(view, here), *mend_all, *self._silencers(view, here)]

    def _kinds_of_mend_all(
        self, view: View, here: Sequence[Finding], only: Sequence[str] | None
    ) -> Iterator[str]:
        safe = 0 if view.report.error else sum(map(_has_safe_fix, view.report.findings))
        if safe > 1 and any(map(_has_safe_fix, here)):
            yield QUICK_FIX
        # Mending all scores the file again, too much for a request that a cursor's move sends.
        if safe and _wanted(FIX_ALL, only) and (only or here or self._resolves):
            yield FIX_ALL

    def _mends(self, view: View, findings: Sequence[Finding]) -> Iterator[types.CodeAction]:
        for finding in findings:
            document, local = view.module.localised(finding)
            if fix := local.fix:
                title = fix.title if fix.safe else f"{fix.title} (may change behaviour)"
                action = self._quick_fix(view, finding, title)
                action.edit = workspace_edit(self._server, [(document, fix.edits)])
                action.is_preferred = fix.safe
                yield action

    def _silencers(self, view: View, findings: Sequence[Finding]) -> Iterator[types.CodeAction]:
        for finding in {finding.rule: finding for finding in findings}.values():
            document, local = view.module.localised(finding)
            if comment := suppress(document.text, local):
                action = self._quick_fix(view, finding, f"suppress {finding.rule} here")
                action.edit = workspace_edit(self._server, [(document, [comment])])
                yield action
            if self._scores.anchor(view.module.uri):
                action = self._quick_fix(view, finding, f"turn {finding.rule} off in this project")
                action.command = turn_off_command(view.module.uri, finding.rule)
                yield action

    def _quick_fix(self, view: View, finding: Finding, title: str) -> types.CodeAction:
        server = self._server
        diagnostic = server.protocol.diagnostic(as_diagnostic(finding, view, server.positions))
        return types.CodeAction(f"Burnish: {title}", QUICK_FIX, [diagnostic])

    async def _mend_all(self, view: View, document: Document, kind: str) -> types.CodeAction:
        if self._resolves:
            return types.CodeAction(MEND_ALL, kind, data={"uri": document.uri})
        return types.CodeAction(MEND_ALL, kind, edit=await self._all_mended(view))

    async def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        uri = action.data.get("uri") if isinstance(action.data, dict) else None
        if uri and (view := await self._scores.view(uri, settled=True)):
            action.edit = await self._all_mended(view)
        return action

    async def _all_mended(self, view: View) -> types.WorkspaceEdit:
        changes = await asyncio.to_thread(_safe_changes, view)
        if self._server.documents.parts(view.module.uri) != view.module.parts:
            code = types.LSPErrorCodes.ContentModified
            raise JsonRpcException("the text changed while it was being mended", code)
        return workspace_edit(self._server, changes)


def _has_safe_fix(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.safe


def _wanted(kind: str, only: Iterable[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{asked}.") or not asked for asked in only)


def _safe_changes(view: View) -> list[tuple[Document, list[Edit]]]:
    module = view.module
    if view.report.error is not None:
        return []
    if not module.is_notebook:
        mended = fix_source(module.source, view.report.path, view.options)
        return [(module.parts[0], list(edits_to(module.parts[0], mended)))]
    located = [module.localised(finding) for finding in view.report.findings]
    return [
        (cell, safe_edits(finding for home, finding in located if home is cell))
        for cell in module.parts
    ]
