"""The command that turns a rule off, as an edit of the project's settings file."""

from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from burnish.errors import BurnishError
from burnish.project.settings import settings_for
from burnish.project.sources import recoded
from burnish.quality.rules.catalogue import find_rule
from burnish.system.files import rewrite
from burnish_lsp.features.edits import edits_to, text_edits
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

if TYPE_CHECKING:
    from burnish.project.settings_edit import SettingsEdit

TURN_OFF = "burnish.turnRuleOff"


def turn_off_command(owner: str, rule: str) -> types.Command:
    """The command for a rule, in the project of a module."""
    return types.Command(f"Turn {rule} off", TURN_OFF, arguments=[owner, rule])


class RuleSwitch:
    """Made during `initialize`."""

    def __init__(self, server: BurnishServer, scores: Scoreboard) -> None:
        self._server = server
        self._scores = scores
        server.on_command(TURN_OFF, self._turn_off)

    async def _turn_off(self, owner: str, name: str) -> None:
        try:
            outcome = await self._change(owner, name)
        except (BurnishError, OSError, JsonRpcException) as error:
            self._server.tell(f"Burnish could not turn {name} off: {error}")
            return
        self._scores.follow_surroundings()
        self._server.tell(outcome, types.MessageType.Info)

    async def _change(self, owner: str, name: str) -> str:
        from burnish.project.settings_edit import ignore_rule  # slow to import, and seldom needed

        anchor, rule = self._scores.anchor(owner), find_rule(name)
        if rule is None:
            raise BurnishError("there is no such rule. `burnish rules` lists them.")
        if anchor is None:
            raise BurnishError("this buffer is in no project. Save it, or open a folder.")
        edit = ignore_rule(anchor, rule.id)
        if edit.before == edit.after:
            return f"{rule.id} is already off in {edit.file}."
        if not self._server.client_can("workspace.apply_edit"):
            stored = edit.file.read_bytes() if edit.before else b""
            rewrite(edit.file, recoded(stored, edit.after))
            return f"{rule.id} is now off: it is under `ignore` in {edit.file}."
        await self._apply(edit, f"Turn {rule.id} off")
        if rule.id in settings_for(anchor).options_for(anchor).ignore:
            return f"{rule.id} is now off. Undo in {edit.file} takes that back."
        return f"{rule.id} is now under `ignore` in {edit.file}. Save that file to turn it off."

    async def _apply(self, edit: "SettingsEdit", label: str) -> None:
        """Through the editor, so that its undo takes the change back."""
        server, document = self._server, Document(edit.file.as_uri(), edit.before, 0)
        edits = text_edits(server, document, edits_to(document, edit.after))
        change = types.WorkspaceEdit({document.uri: edits})
        is_new = not edit.file.exists()
        operations = server.client_can("workspace.workspace_edit.resource_operations") or ()
        if is_new and types.ResourceOperationKind.Create in operations:
            target = types.OptionalVersionedTextDocumentIdentifier(document.uri)
            steps = (types.CreateFile(document.uri), types.TextDocumentEdit(target, edits))
            change = types.WorkspaceEdit(document_changes=steps)
        elif is_new:
            edit.file.touch()
        answer = await server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(change, label)
        )
        if not (answer and answer.applied):
            reason = answer and answer.failure_reason
            raise BurnishError(reason or f"the editor did not change {edit.file}.")
        if server.client_can("window.show_document.support"):
            start = edits[0].range.start
            server.window_show_document(
                types.ShowDocumentParams(
                    document.uri, take_focus=True, selection=types.Range(start, start)
                )
            )
