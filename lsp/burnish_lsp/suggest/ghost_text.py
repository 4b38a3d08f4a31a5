"""The inline completion feature, and the requests that go with it."""

import asyncio
import time
from typing import Any

from lsprotocol import types

from burnish.errors import BurnishError
from burnish.project.privacy import Exclusions, may_record
from burnish_lsp.suggest.exclusion_check import ExclusionCheck
from burnish_lsp.suggest.link import Json
from burnish_lsp.suggest.model_state import ModelState
from burnish_lsp.suggest.offer import Offer
from burnish_lsp.suggest.places import IndexOf, path_of
from burnish_lsp.suggest.served import project_for
from burnish_lsp.suggest.suggestions import Silence, Suggestions
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

ACCEPTED = "burnish.accepted"

_LOADING_SECONDS = 60
_OFF = "Suggestions are off. Turn on the setting burnish.suggestions.enabled."
_NOT_ASKED = "No suggestion has been asked for in this file yet."
_SHOWN = "The last request was answered with a suggestion."


class GhostText:
    """Speaks LSP for `Suggestions`, and tells it of the editor's events."""

    def __init__(self, server: BurnishServer, index_of: IndexOf) -> None:
        self._server = server
        self._model = ModelState(server)
        self._suggestions = Suggestions(server, self._model, index_of)
        self._exclusion_check = ExclusionCheck(server)
        self._silences: dict[str, str] = {}
        self._active = ""
        self._waking: asyncio.TimerHandle | None = None
        options = types.InlineCompletionOptions()
        server.on(types.TEXT_DOCUMENT_INLINE_COMPLETION, self._complete, options)
        server.on("burnish/whyNoSuggestion", self._why)
        server.on("burnish/fileStatus", self._file_status)
        server.on("burnish/snooze", self._snooze)
        server.on("burnish/cursor", self._cursor)
        server.on_command(ACCEPTED, self._accepted)

    def opened(self, document: Document) -> None:
        if self._follow_settings() and not self._why_not(document):
            self._suggestions.opened(document)

    def changed(self, before: str, document: Document) -> None:
        self._suggestions.changed(before, document)

    def saved(self, document: Document) -> None:
        self._suggestions.recorder.saved(document.uri)

    def closed(self, uri: str) -> None:
        self._suggestions.closed(uri)
        self._silences.pop(uri, None)

    def configured(self) -> None:
        self._exclusion_check.follow(self._suggestions.places.exclusions)
        self._follow_settings()

    def shutdown(self) -> None:
        self._suggestions.recorder.flush()
        if self._model.link:
            self._model.link.close()

    def why_not_by_hand(self, document: Document) -> str:
        """Why none of a document's code may go to the model. Empty if it may."""
        return self._why_not(document, by_hand=True)

    async def ask_by_hand(self, uri: str, route: str, body: Json) -> Json:
        """Send code of a document to the model, once that is loaded. Raises BurnishError."""
        if link := self._model.link:
            link.want()
        if not self._model.is_ready:
            await self._model.loaded(_LOADING_SECONDS)
        document = self._server.documents.get(uri)
        if reason := self.why_not_by_hand(document) if document else "The file was closed.":
            raise BurnishError(reason)
        if not (self._model.link and self._model.status["model"]):
            raise BurnishError(self._suggestions.why_not_ready())
        project = project_for(self._model.status, document.path if document else None)
        with self._model.thinking():
            return await self._model.link.post(route, body | {"project": project})

    def _follow_settings(self) -> bool:
        enabled = self._server.settings.suggestions_enabled
        if not enabled:
            self._suggestions.stop()
            self._model.disconnect(_OFF)
        elif self._model.link or any(self._server.documents):
            self._model.connect()
        return enabled

    def _why_not(self, document: Document | None, *, by_hand: bool = False) -> str:
        if not self._server.settings.suggestions_enabled:
            return _OFF
        if self._model.snoozed_until and not by_hand:
            return "Suggestions are snoozed. Asking by hand still works."
        if document and self._suggestions.places.is_excluded(document):
            return "This file matches the setting burnish.suggestions.exclude."
        return ""

    async def _complete(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        self._active = uri = params.text_document.uri
        document = self._server.documents.get(uri)
        by_hand = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        try:
            if document is None:
                raise Silence("The editor has not opened this file in Burnish.")
            if reason := self._why_not(document, by_hand=by_hand):
                raise Silence(reason)
            where, typed, lead = self._widget(document, params)
            self._silences[uri] = "You typed on, or moved, before the model had answered."
            offers = await self._suggestions.at(document, params.position, lead, by_hand=by_hand)
        except Silence as silence:
            self._silences[uri] = str(silence)
        except BurnishError as error:
            self._silences[uri] = f"No suggestion, because {error}"
        else:
            self._silences[uri] = _SHOWN
            return self._items(document, params.position, where, typed, offers)
        return types.InlineCompletionList([])

    def _widget(
        self, document: Document, params: types.InlineCompletionParams
    ) -> tuple[types.Range, str, str]:
        """The range to replace, the text typed in it, and what a suggestion must start with.

        While the editor's own list is open, ghost text shows only if it extends the chosen entry.
        """
        chosen = params.context.selected_completion_info
        if chosen is None:
            return types.Range(params.position, params.position), "", ""
        where = types.Range(chosen.range.start, params.position)
        start, end = self._server.positions.span(document.text, where)
        typed = document.text[start:end]
        if not chosen.text.startswith(typed):
            raise Silence("The editor's own list of completions is open.")
        return where, typed, chosen.text.removeprefix(typed)

    def _items(
        self,
        document: Document,
        position: types.Position,
        where: types.Range,
        typed: str,
        offers: list[Offer],
    ) -> types.InlineCompletionList:
        texts = {typed + offer.text.replace("\n", document.line_end): offer for offer in offers}
        hints = [{"insertText": text, "hint": offer.hint} for text, offer in texts.items()]
        notice = {"uri": document.uri, "position": position, "hints": hints}
        self._server.protocol.notify("burnish/hint", notice)
        items = [
            types.InlineCompletionItem(
                text, range=where, command=types.Command("Accepted", ACCEPTED, arguments=[offer.id])
            )
            for text, offer in texts.items()
        ]
        return types.InlineCompletionList(items)

    def _accepted(self, record_id: str) -> None:
        self._suggestions.accepted(record_id)

    def _why(self, params: Any) -> dict[str, str]:
        uri = getattr(params, "uri", self._active)
        reason = self._why_not(self._server.documents.get(uri))
        if not reason and not self._model.is_ready:
            reason = self._suggestions.why_not_ready()
        return {"reason": reason or self._silences.get(uri, _NOT_ASKED)}

    async def _file_status(self, params: Any) -> dict[str, object] | None:
        if (document := self._server.documents.get(params.uri)) is None:
            return None
        places = self._suggestions.places
        exclusions = places.exclusions
        singly = (Exclusions((glob,), exclusions.roots) for glob in exclusions.globs)
        patterns = [it.globs[0] for it in singly if it.cover(path_of(document))]
        return {
            "excludedBy": patterns if places.is_excluded(document) else [],
            "recordable": await asyncio.to_thread(may_record, document.path, exclusions),
        }

    def _snooze(self, params: Any) -> dict[str, float]:
        seconds = 60 * max(0.0, float(params.minutes))
        until = time.time() + seconds
        if self._waking:
            self._waking.cancel()
        self._snooze_until(until if seconds else None)
        self._waking = asyncio.get_running_loop().call_later(seconds, self._snooze_until, None)
        return {"until": until}

    def _snooze_until(self, moment: float | None) -> None:
        self._model.snoozed_until = moment
        self._model.show()

    def _cursor(self, params: Any) -> None:
        self._active = params.uri
        document = self._server.documents.get(params.uri)
        if document and not self._why_not(document):
            position = types.Position(params.position.line, params.position.character)
            self._suggestions.moved(document, position)
