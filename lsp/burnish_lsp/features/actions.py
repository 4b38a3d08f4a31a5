"""Code actions: fix, fix all that is safe, suppress here, and turn the rule off."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from burnish.project.magics import python_lines
from burnish.prompt.context import with_lf
from burnish.quality.edits.proposal import CheckedEdit
from burnish.quality.linter.suppressions import suppress
from burnish.quality.model.finding import Edit, Finding, worst_first
from burnish_lsp.features.checked_edits import CheckedEdits
from burnish_lsp.features.diagnostics import as_diagnostic
from burnish_lsp.features.edits import workspace_edit
from burnish_lsp.features.fix_all import all_fixed
from burnish_lsp.features.refactorings import EXTRACT, REWRITE, Refactorings
from burnish_lsp.features.rewrites import Rewrites
from burnish_lsp.features.rule_switch import turn_off_command
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

QUICK_FIX = "quickfix"
# An editor asks each cell of a notebook for the first, and only one cell for the second.
FIX_ALL = "source.fixAll.burnish"
FIX_NOTEBOOK = f"notebook.{FIX_ALL}"
FIX_ALL_TITLE = "Burnish: fix all that is safe to fix"
MAX_FINDINGS = 10

OtherActions = Callable[[types.CodeActionParams], Awaitable[list[types.CodeAction]]]


class Actions:
    """Made during `initialize`."""

    def __init__(
        self,
        server: BurnishServer,
        scores: Scoreboard,
        edits: CheckedEdits,
        rewrites: Rewrites,
        first: OtherActions,
    ) -> None:
        self._first = first
        self._server = server
        self._edits = edits
        self._scores = scores
        self._rewrites = rewrites
        self._refactorings = Refactorings(server, edits)
        lazily = server.client_can("text_document.code_action.resolve_support.properties")
        self._resolves = "edit" in (lazily or ())
        kinds = [QUICK_FIX, FIX_ALL, FIX_NOTEBOOK, EXTRACT, REWRITE]
        options = types.CodeActionOptions(kinds, resolve_provider=True)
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
        here = worst_first(view.drawn_between(document, start, end))[:MAX_FINDINGS]
        here = here if _wanted(QUICK_FIX, only) else []
        fixes = await self._edits.for_findings(view, here)
        kinds = _kinds_of_fix_all(view, document, fixes, only, is_lazy=self._resolves or bool(here))
        fix_all = await asyncio.gather(*(self._fix_all(view, document, kind) for kind in kinds))
        others = self._rewrites.actions(view, document, _unfixed(here, fixes), QUICK_FIX)
        if by_hand:
            others += await self._refactorings.actions(
                view,
                view.module.line_of(document.uri, start[0]),
                fixes,
                partial(_wanted, only=only),
            )
        first = await self._first(params)
        return [*first, *self._fixes(view, fixes), *fix_all, *others, *self._silencers(view, here)]

    def _fixes(self, view: View, fixes: Sequence[CheckedEdit]) -> Iterator[types.CodeAction]:
        # Two findings may lead to one refactoring.
        for edit in {it.proposal.fix.edits: it for it in fixes}.values():
            if action := self._edits.action(view, edit, QUICK_FIX):
                yield action

    def _silencers(self, view: View, findings: Sequence[Finding]) -> Iterator[types.CodeAction]:
        first_of_each = {finding.rule: finding for finding in reversed(findings)}
        for finding in (it for it in findings if first_of_each[it.rule] is it):
            document, comment = _suppression(view, finding)
            if comment:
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

    async def _fix_all(self, view: View, document: Document, kind: str) -> types.CodeAction:
        if self._resolves:
            return types.CodeAction(FIX_ALL_TITLE, kind, data={"uri": document.uri})
        edit = await self._all_fixed(view, document.uri, kind)
        return types.CodeAction(FIX_ALL_TITLE, kind, edit=edit)

    async def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        uri = action.data.get("uri") if isinstance(action.data, dict) else None
        if uri:
            self._scores.hurry(uri)
        if uri and (view := await self._scores.view(uri, settled=True)):
            action.edit = await self._all_fixed(view, uri, action.kind)
        return action

    async def _all_fixed(self, view: View, uri: str, kind: str | None) -> types.WorkspaceEdit:
        changes = await self._edits.run(view, partial(all_fixed, view.module))
        changes = [change for change in changes if kind != FIX_ALL or change[0].uri == uri]
        now = self._server.documents.parts(view.module.uri)
        if any(document not in now for document, _ in changes):
            code = types.LSPErrorCodes.ContentModified
            raise JsonRpcException("the text changed while it was being fixed", code)
        return workspace_edit(self._server, changes)


def _kinds_of_fix_all(
    view: View,
    document: Document,
    here: Sequence[CheckedEdit],
    only: Sequence[str] | None,
    *,
    is_lazy: bool,
) -> Iterator[str]:
    hoped = _maybe_fixable(view, only)
    if len(hoped) > 1 and any(it.safe and not it.proposal.function for it in here):
        yield QUICK_FIX
    is_here = any(view.module.localised(finding)[0] is document for finding in hoped)
    if is_here and _wanted(FIX_ALL, only) and (only or is_lazy):
        yield FIX_ALL
    if hoped and view.module.is_notebook and only and all(only) and _wanted(FIX_NOTEBOOK, only):
        yield FIX_NOTEBOOK


def _maybe_fixable(view: View, only: Sequence[str] | None) -> list[Finding]:
    """Fixing all scores the file again, too much for a request that a cursor's move sends."""
    findings = [] if view.report.error else view.report.findings
    return findings if only and QUICK_FIX not in only else list(filter(_has_safe_fix, findings))


def _suppression(view: View, finding: Finding) -> tuple[Document, Edit | None]:
    """A comment after a magic or a shell command would be one of its arguments."""
    document, local = view.module.localised(finding)
    kin = (view.module.localised(it) for it in view.report.findings if it.rule == finding.rule)
    comment = suppress(document.text, local, [it for home, it in kin if home is document])
    if comment and view.module.is_notebook:
        is_magic = python_lines(with_lf(document.text))[comment.line - 1].magic
        return document, None if is_magic else comment
    return document, comment


def _unfixed(findings: Sequence[Finding], fixes: Sequence[CheckedEdit]) -> list[Finding]:
    eased = {(it.rule, it.line) for edit in fixes for it in edit.eased}
    return [it for it in findings if (it.rule, it.line) not in eased]


def _has_safe_fix(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.safe


def _wanted(kind: str, only: Iterable[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{asked}.") or not asked for asked in only)
