"""Improve with the model: ask for rewrites, check them, and show the best for the user to take."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from lsprotocol import types

from burnish.errors import BurnishError
from burnish.quality.edits.proposal import CheckedEdit, Rejection
from burnish.quality.edits.refactorings import function_at
from burnish.quality.edits.rewrites import best_rewrite, check_rewrite, is_rewritable
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Finding, worst_first
from burnish.quality.rewrites.request import (
    MAX_REWRITTEN,
    REWRITES_ASKED,
    RewriteRequest,
    requests_for,
)
from burnish_lsp.features.checked_edits import CheckedEdits
from burnish_lsp.features.edits import with_preview, workspace_edit
from burnish_lsp.features.progress import with_progress
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.suggest.ghost_text import GhostText
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

IMPROVE = "burnish.improve"
_APPLY = "Apply"
_Results = list[CheckedEdit | Rejection]


class Rewrites:
    """Made during `initialize`. Code goes to the model only where a suggestion could be asked."""

    def __init__(
        self, server: BurnishServer, scores: Scoreboard, edits: CheckedEdits, ghost: GhostText
    ) -> None:
        self._server = server
        self._scores = scores
        self._edits = edits
        self._ghost = ghost
        server.on_command(IMPROVE, self._improve)

    def actions(
        self, view: View, document: Document, findings: Iterable[Finding], kind: str
    ) -> list[types.CodeAction]:
        """One for each rule among some findings that have no fix. The model is not asked yet."""
        if view.report.error or self._why_not(document):
            return []
        actions = []
        for rule, finding in {it.rule: it for it in findings if is_rewritable(it)}.items():
            title = f"Burnish: improve {rule} with the model"
            line = view.module.localised(finding)[1].line - 1
            command = types.Command(title, IMPROVE, arguments=[document.uri, line, rule])
            actions.append(types.CodeAction(title, kind, command=command))
        return actions

    def _why_not(self, document: Document) -> str:
        if not self._server.client_can("workspace.apply_edit"):
            return "This editor takes no edits from a language server."
        return self._ghost.why_not_by_hand(document)

    async def _improve(self, uri: str, line: int, rule: str) -> None:
        """`line` counts from 0. With no `rule`, it is for the worst finding there."""
        try:
            view, finding = await self._finding(uri, line + 1, rule)
            title = f"Burnish: asking the model about {finding.rule}"
            results = await with_progress(self._server, title, self._results(view, uri, finding))
            if results is not None:
                await self._offer(view, finding, _best(results))
        except BurnishError as error:
            self._server.tell(f"No rewrite: {error}", types.MessageType.Info)

    async def _finding(self, uri: str, line: int, rule: str) -> tuple[View, Finding]:
        self._scores.hurry(uri)
        if (asked := await self._scores.view_as_asked(uri, settled=True)) is None:
            raise BurnishError("this file is not open in Burnish, or changed just now. Ask again.")
        view, document = asked
        if reason := view.report.error or self._why_not(document):
            raise BurnishError(reason[:1].lower() + reason[1:])
        line = view.module.line_of(uri, line)
        found = [it for it in view.report.findings if it.line <= line <= it.end_line]
        if not (found or rule) and (function := function_at(view.report, line)):
            found = view.findings_by_function()[function.line]
        if not (found := [it for it in found if rule in ("", it.rule) and is_rewritable(it)]):
            raise BurnishError(
                "there is no finding here that a rewrite could fix. Put the cursor on one."
            )
        return view, worst_first(found)[0]

    async def _results(self, view: View, uri: str, finding: Finding) -> _Results:
        results: _Results = []
        for request in await self._edits.run(view, partial(_requests, finding)):
            body = {"prompt": request.prompt, "code": request.code, "count": REWRITES_ASKED}
            body["lines"] = (request.lines.start, request.lines.stop)
            answer = await self._ghost.ask_by_hand(uri, "/burnish/rewrite", body)
            for text in answer["rewrites"]:
                checking = partial(check_rewrite, request=request, code=text)
                results.append(await self._edits.run(view, checking))
            if best_rewrite(results):
                break
        return results

    async def _offer(self, view: View, finding: Finding, edit: CheckedEdit) -> None:
        server, changes = self._server, view.module.placed(edit.proposal.fix.edits)
        title = "{} (score {} → {}; may change behaviour)".format(
            edit.proposal.fix.title, *edit.scores
        )
        if not changes:
            raise BurnishError("the code shares its lines with a magic, which must stay as it is.")
        self._require_unchanged(view)
        offer = self._edits.outcomes.offered(edit.proposal.kind, changes)
        made = with_preview(server, workspace_edit(server, changes), f"Burnish: {title}")
        if made.change_annotations:
            # VS Code's preview does not show its label.
            server.tell(f"The preview is {title}. Read it first.", types.MessageType.Info)
        else:
            code = edit.proposal.fix.edits[0].text.replace("](", "] (")
            question = types.ShowMessageRequestParams(
                types.MessageType.Info,
                f"Burnish: apply {title} at line {finding.line}?\n{code}",
                [types.MessageActionItem(_APPLY), types.MessageActionItem("Discard")],
            )
            chosen = await server.window_show_message_request_async(question)
            if not chosen or chosen.title != _APPLY:
                self._edits.outcomes.refused(offer)
                return
            self._require_unchanged(view)
        params = types.ApplyWorkspaceEditParams(made, f"Burnish: {title}")
        answer = await server.workspace_apply_edit_async(params)
        if not (answer and answer.applied):
            self._edits.outcomes.refused(offer)

    def _require_unchanged(self, view: View) -> None:
        now = self._server.documents.parts(view.module.uri)
        if any(part not in now for part in view.module.parts):
            raise BurnishError("the file changed while the model was writing. Ask again.")


def _requests(finding: Finding, subject: Subject) -> list[RewriteRequest]:
    place = (finding.rule, finding.line, finding.column)
    same = [it for it in subject.report.findings if (it.rule, it.line, it.column) == place]
    requests = requests_for(subject.module, same[0]) if subject.module and same else []
    if not requests:
        raise BurnishError(
            f"the model rewrites a statement or function of up to {MAX_REWRITTEN:,} characters, "
            "and this finding is in none. Split the code first."
        )
    return requests


def _best(results: _Results) -> CheckedEdit:
    if best := best_rewrite(results):
        return best
    if not results:
        raise BurnishError("the model wrote nothing but the same code.")
    reason = Counter(it.reason for it in results if isinstance(it, Rejection)).most_common(1)[0][0]
    raise BurnishError(
        f"none of the model's {len(results)} rewrites passed the check. One {reason.rstrip('.')}."
    )
