"""The refactorings of the function at the cursor, and the new name to type over."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from lsprotocol import types

from burnish.quality.edits.proposal import CheckedEdit
from burnish.quality.edits.refactorings import checked_refactorings, function_at
from burnish.quality.model.finding import Edit
from burnish.quality.refactoring.sizes import SIZE_RULES
from burnish_lsp.features.checked_edits import SELECT_NAME, CheckedEdits
from burnish_lsp.scores.view import View
from burnish_lsp.transport.server import BurnishServer

EXTRACT = "refactor.extract"
REWRITE = "refactor.rewrite"


class Refactorings:
    """On a finding they are quick fixes. These are for anywhere else in the function."""

    def __init__(self, server: BurnishServer, edits: CheckedEdits) -> None:
        self._server = server
        self._edits = edits
        server.on_command(SELECT_NAME, self._select)

    async def actions(
        self,
        view: View,
        line: int,
        offered: Sequence[CheckedEdit],
        is_wanted: Callable[[str], bool],
    ) -> list[types.CodeAction]:
        if any(edit.proposal.function for edit in offered):
            return []
        function = None if view.report.error else function_at(view.report, line)
        found = view.findings_by_function()[function.line] if function else []
        if not any(it.rule in SIZE_RULES for it in found) or not any(
            map(is_wanted, (EXTRACT, REWRITE))
        ):
            return []
        edits = await self._edits.run(view, partial(checked_refactorings, line=line))
        kinds = (EXTRACT if edit.proposal.placeholder else REWRITE for edit in edits)
        actions = map(partial(self._edits.action, view), edits, kinds)
        return [action for action in actions if action and is_wanted(action.kind or "")]

    def _select(self, uri: str, name: str) -> None:
        """LSP can select one range, to rename from. VS Code's extension selects them all itself."""
        server, document = self._server, self._server.documents.get(uri)
        if document is None or not server.client_can("window.show_document.support"):
            return
        for number, line in enumerate(document.lines, 1):
            if found := re.search(rf"\bdef ({re.escape(name)})\b", line):
                place = Edit(number, found.start(1) + 1, number, found.end(1) + 1, "")
                selection = server.positions.range_of(document.lines, place)
                server.window_show_document(
                    types.ShowDocumentParams(uri, take_focus=True, selection=selection)
                )
