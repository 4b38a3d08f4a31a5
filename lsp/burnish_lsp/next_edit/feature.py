"""Tells the predictor of each change, on a thread of its own, and answers for it."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from burnish_lsp.next_edit.marks import NextEditMark, as_action, as_json
from burnish_lsp.outcomes.edits import EditOutcomes
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

if TYPE_CHECKING:
    from burnish_lsp.next_edit.follower import Follower

log = logging.getLogger(__name__)


class NextEdits:
    """Nothing is worked out until an editor asks, and then only after the key's diagnostics."""

    def __init__(self, server: BurnishServer, scores: Scoreboard, outcomes: EditOutcomes) -> None:
        self._outcomes = outcomes
        self._server = server
        self._scores = scores
        self._thread = ThreadPoolExecutor(1, "next-edit")
        self._events = 0
        self._edited: str | None = None
        self._offer = ""
        server.on("burnish/nextEdit", self._next_edit)
        server.on("burnish/dismissNextEdit", self._refuse)

    def opened(self, _document: Document) -> None:
        """Nothing to do: the open documents are handed over with each question."""

    def changed(self, before: str, document: Document) -> None:
        if self._server.settings.next_edit_enabled and before != document.text:
            self._edited = document.uri
            view = self._scores.index_of(document.path)
            self._tell(lambda follower: follower.changed(before, document, view))

    def saved(self, _document: Document) -> None:
        """Nothing to do."""

    def closed(self, _uri: str) -> None:
        """Nothing to do."""

    def configured(self) -> None:
        if not self._server.settings.next_edit_enabled:
            self._dismiss()

    def shutdown(self) -> None:
        self._events += 1
        self._thread.shutdown(cancel_futures=True)

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        """The next edit as a quick fix, wherever the cursor is."""
        only = params.context.only
        is_wanted = not only or {types.CodeActionKind.QuickFix, ""}.intersection(only)
        mark = await self._mark() if is_wanted else None
        return [as_action(self._server, mark)] if mark else []

    async def _next_edit(self, _params: object) -> dict[str, Any] | None:
        mark = await self._mark()
        is_wanted = mark and mark.recorded_as not in self._outcomes.unwanted
        return as_json(self._server, mark) if mark and is_wanted else None

    def _refuse(self, _params: object) -> None:
        self._outcomes.refused(self._offer)
        self._dismiss()

    async def _mark(self) -> NextEditMark | None:
        """None too if the user has typed on meanwhile."""
        asked = self._events
        if self._edited is None:
            return None
        await self._scores.view(self._edited)

        def is_late() -> bool:
            return self._events != asked

        if is_late():
            return None
        documents = list(self._server.documents)
        job = self._thread.submit(self._run, lambda follower: follower.mark(documents, is_late))
        mark = await asyncio.wrap_future(job)
        if mark:
            await self._outcomes.read_unwanted()
        if mark is None or is_late():
            return None
        self._offer = self._outcomes.offered(mark.recorded_as, [(mark.document, [mark.edit])])
        return mark

    def _dismiss(self) -> None:
        if self._edited is not None:
            self._edited = None
            self._tell(lambda follower: follower.predictor.dismiss())

    def _tell(self, event: Callable[["Follower"], None]) -> None:
        self._events += 1
        self._offer = ""
        self._thread.submit(self._run, event)

    def _run(self, job: Callable[["Follower"], NextEditMark | None]) -> NextEditMark | None:
        try:
            return job(self._follower)
        except Exception:  # no fault here may cost the user the other quick fixes
            log.exception("Finding the next edit failed")
            return None

    @cached_property
    def _follower(self) -> "Follower":
        from burnish_lsp.next_edit.follower import Follower  # not needed for the first diagnostics

        return Follower()
