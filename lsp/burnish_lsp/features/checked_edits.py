"""Edits that have passed the check, as code actions. They are worked out only when asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from lsprotocol import types

from burnish.project.edit_context import reader_in
from burnish.project.references import References, root_for
from burnish.project.ruff_style import style_for
from burnish.quality.edits.proposal import CheckedEdit
from burnish.quality.edits.sources import checked_edits
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.model.finding import Edit, Finding
from burnish_lsp.features.diagnostics import as_diagnostic
from burnish_lsp.features.edits import with_preview, workspace_edit
from burnish_lsp.outcomes.edits import EditOutcomes
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.tracker import Lane
from burnish_lsp.scores.view import View
from burnish_lsp.transport.server import BurnishServer

T = TypeVar("T")

SELECT_NAME = "burnish.selectName"
_MAX_REMEMBERED = 20


class CheckedEdits:
    """It keeps the analysis of one module: the last that was asked about."""

    def __init__(self, server: BurnishServer, scores: Scoreboard, outcomes: EditOutcomes) -> None:
        self.outcomes = outcomes
        self._server = server
        self._scores = scores
        self._lane = Lane("edits")
        self._last: tuple[View, Subject] | None = None
        self._found: dict[tuple[Subject, Finding], list[CheckedEdit]] = {}

    async def run(self, view: View, job: Callable[[Subject], T]) -> T:
        """Do something with a settled view's text, on the thread for edits."""
        return await self._lane.run(lambda: partial(job, self._subject(view)))

    async def for_findings(self, view: View, findings: Sequence[Finding]) -> list[CheckedEdit]:
        """One finding at a time, so that a cancelled request soon stops. Unwanted kinds last."""
        found: list[CheckedEdit] = []
        for finding in () if view.report.error else findings:
            found += await self.run(view, partial(self._for_finding, finding))
        if found:
            await self.outcomes.read_unwanted()
        return sorted(found, key=lambda it: it.proposal.kind in self.outcomes.unwanted)

    def action(self, view: View, edit: CheckedEdit, kind: str) -> types.CodeAction | None:
        """`data.edit` is the stable id of the kind of edit. None if a notebook cannot take it."""
        proposal, server = edit.proposal, self._server
        if not (changes := view.module.placed(proposal.fix.edits)):
            return None
        notes = ["score {} → {}".format(*edit.scores)] if proposal.function else []
        notes += [] if edit.safe else ["may change behaviour"]
        title = proposal.fix.title + (f" ({'; '.join(notes)})" if notes else "")
        made = workspace_edit(server, changes)
        if _lines_changed(proposal.fix.edits) > 1:
            made = with_preview(server, made, title)
        fixed = (
            [as_diagnostic(proposal.finding, view, server.positions)] if proposal.finding else []
        )
        offer = self.outcomes.offered(proposal.kind, changes)
        return types.CodeAction(
            f"Burnish: {title}",
            kind,
            list(map(server.protocol.diagnostic, fixed)),
            is_preferred=edit.safe and proposal.kind not in self.outcomes.unwanted,
            edit=made,
            command=_naming(changes[0][0].uri, proposal.placeholder),
            data={
                "edit": proposal.kind,
                "offer": offer,
                "previewed": bool(made.change_annotations),
            },
        )

    def forget(self) -> None:
        """Free what was kept."""
        self._last, self._found = None, {}

    def close(self) -> None:
        """Wait for the job under way."""
        self._lane.close()

    def _for_finding(self, finding: Finding, subject: Subject) -> list[CheckedEdit]:
        # Each move of the cursor within a finding asks again.
        if (known := self._found.get((subject, finding))) is None:
            place = (finding.rule, finding.line, finding.column)
            same = (it for it in subject.report.findings if (it.rule, it.line, it.column) == place)
            known = [edit for it in same for edit in checked_edits(subject, it)]
            earlier = self._found if len(self._found) < _MAX_REMEMBERED else {}
            self._found = {**earlier, (subject, finding): known}
        return known

    def _subject(self, view: View) -> Subject:
        module, last = view.module, self._last
        if last and last[0] is view:
            return last[1]
        context = last[1].context if last and last[0].module.uri == module.uri else EditContext()
        context = self._in_project(
            replace(context, path=view.report.path, options=view.options), view
        )
        index, analysis = self._scores.index_of(module.path), self._scores.analysis_of(module.uri)
        self._last, self._found = (view, Subject(module.source, context, index, analysis)), {}
        return self._last[1]

    def _in_project(self, context: EditContext, view: View) -> EditContext:
        path, server = view.module.path, self._server
        if anchor := self._scores.anchor(view.module.uri):
            context = replace(context, style=style_for(anchor))
        if path is None:
            return context
        others = [it for it in server.documents if it.owner != view.module.uri]
        unsaved = {it.path: it.text for it in others if it.path and it.notebook is None}
        references = References(root_for(path, server.roots), [it.text for it in others])
        read = reader_in(view.root or path.parent, unsaved)
        return replace(context, read=read, unused=partial(references.unused, path))


def _naming(uri: str, name: str) -> types.Command | None:
    return types.Command("Name it", SELECT_NAME, arguments=[uri, name]) if name else None


def _lines_changed(edits: Iterable[Edit]) -> int:
    lines: set[int] = set()
    for edit in edits:
        # A line that is added may go in at the end of the one above.
        is_below = edit.text.startswith("\n")
        replaced = edit.end_line - edit.line + (edit.end_column > 1 and not is_below)
        first, written = edit.line + is_below, len(edit.text.strip("\n").splitlines())
        lines.update(range(first, first + max(replaced, written)))
    return len(lines)
