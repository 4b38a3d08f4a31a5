"""What becomes of fixes, refactorings, rewrites and next edits, and which kinds are unwanted."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any
from uuid import uuid4

from lsprotocol import types

from burnish.errors import BurnishError
from burnish.feedback.notice import first_run_notice
from burnish.feedback.record import Record
from burnish.project.privacy import Exclusions, may_record
from burnish.prompt.context import with_lf
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.model.finding import Edit
from burnish_lsp.outcomes.change import TextChange
from burnish_lsp.outcomes.edit_watch import EditWatch
from burnish_lsp.outcomes.recorder import Recorder
from burnish_lsp.outcomes.tracker import FOLLOW_FOR, MAX_WATCHES
from burnish_lsp.transport.documents import Document, name_of
from burnish_lsp.transport.server import BurnishServer

_MAX_OFFERS = 32
# An editor may make one edit in several changes.
_CHANGES_AN_EDIT = 8
# A store that another program holds must not delay the list of fixes.
_WAIT_FOR_KINDS = 0.05

Changes = Sequence[tuple[Document, Sequence[Edit]]]


@dataclass(eq=False)
class OfferedEdit:
    kind: str
    document: Document
    edits: Sequence[Edit]
    changes_left: int = _CHANGES_AN_EDIT

    def is_for(self, document: Document) -> bool:
        """A file that was not open has another spelling of its URI once it is."""
        own = self.document
        return own.uri == document.uri or bool(
            own.path and not own.notebook and own.path == document.path
        )

    @cached_property
    def result(self) -> str:
        return apply_edits(self.document.text, self.edits)


class EditOutcomes:
    """An edit that is only listed leaves no record. That it was applied is seen from the text."""

    def __init__(self, server: BurnishServer) -> None:
        self.unwanted: frozenset[str] = frozenset()
        self._server = server
        self._recorder = Recorder(server.tell, self._exclusions)
        self._offers: dict[str, OfferedEdit] = {}
        self._watches: dict[str, list[EditWatch]] = {}
        self._reading: asyncio.Task[None] | None = None
        server.on("burnish/refusedEdit", self._refused_at_preview)

    def offered(self, kind: str, changes: Changes) -> str:
        """An edit went to the editor. Of a notebook's cells, the most changed is followed."""
        document, edits = max(changes, key=lambda it: sum(len(edit.text) for edit in it[1]))
        same = (document, tuple(edits))
        known = (n for n, it in self._offers.items() if (it.document, it.edits) == same)
        name = next(known, None) or uuid4().hex
        others = [it for it in self._offers.items() if it[0] != name][-_MAX_OFFERS:]
        self._offers = dict([*others, (name, OfferedEdit(kind, *same))])
        return name

    def refused(self, name: str) -> None:
        """The user said no to that offer. It does not count if the text has changed since."""
        offer = self._offers.pop(name, None)
        if offer and offer.changes_left == _CHANGES_AN_EDIT and (watch := self._begin(offer)):
            self._recorder.put(watch.refusal)

    async def read_unwanted(self) -> None:
        """Bring `unwanted` up to date, with what other windows have recorded too."""
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(asyncio.to_thread(self._read_unwanted))
        await asyncio.wait([self._reading], timeout=_WAIT_FOR_KINDS)

    def opened(self, _document: Document) -> None:
        """Nothing to do."""

    def changed(self, before: str, document: Document) -> None:
        if watches := self._watches.pop(document.uri, None):
            change = TextChange(with_lf(before), with_lf(document.text))
            self._watches[document.uri] = self._followed(watches, change)
        here = [it for it in self._offers.values() if it.is_for(document)]
        made = [it for it in here if it.result == document.text]
        for offer in here:
            offer.changes_left = 0 if made else offer.changes_left - 1
        self._offers = {name: it for name, it in self._offers.items() if it.changes_left}
        if made:
            self._applied(made[-1], document.uri)

    def saved(self, _document: Document) -> None:
        """Nothing to do."""

    def closed(self, uri: str) -> None:
        self._watches.pop(uri, None)

    def configured(self) -> None:
        """Nothing to do."""

    def shutdown(self) -> None:
        self._recorder.flush()

    def _refused_at_preview(self, params: Any) -> None:
        self.refused(params.offer)

    def _applied(self, offer: OfferedEdit, uri: str) -> None:
        if watch := self._begin(offer):
            self._recorder.put(watch.record)
            self._watches[uri] = [*self._watches.get(uri, []), watch][-MAX_WATCHES:]

    def _begin(self, offer: OfferedEdit) -> EditWatch | None:
        document = offer.document
        before, after = with_lf(document.text), with_lf(offer.result)
        if before == after or not self._is_recording():
            return None
        exclusions, name = self._exclusions(), document.path or PurePath(name_of(document.owner))
        if exclusions.cover(name) or not may_record(document.path, exclusions):
            return None
        if notice := first_run_notice():
            self._server.tell(notice, types.MessageType.Info)
        path = str(document.path or document.owner)
        cell = self._server.documents.get(document.uri) or document
        place = (path, cell.before, cell.after)
        blank = Record(uuid4().hex, time.time(), *place, "", "unseen", None, edit=offer.kind)
        return EditWatch.of(blank, before, after)

    def _followed(self, watches: list[EditWatch], change: TextChange) -> list[EditWatch]:
        if not self._is_recording():
            return []
        recent = (it for it in watches if time.time() < it.record.time + FOLLOW_FOR)
        pairs = [(old, new) for old in recent if (new := old.after(change))]
        for old, new in pairs:
            if new.record != old.record:
                self._recorder.put(new.record)
        return [new for _, new in pairs]

    def _is_recording(self) -> bool:
        return self._server.settings.suggestions_enabled and not self._recorder.is_paused

    def _exclusions(self) -> Exclusions:
        return Exclusions(self._server.settings.suggestions_exclude, self._server.roots)

    def _read_unwanted(self) -> None:
        from burnish.feedback.refusals import unwanted_kinds  # not needed for the first diagnostics

        with suppress(BurnishError, OSError):  # The recorder tells of a store's faults.
            self.unwanted = unwanted_kinds()
