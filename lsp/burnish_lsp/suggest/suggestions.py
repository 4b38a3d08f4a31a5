"""Getting suggestions with as little waiting as can be, and putting each on the record."""

import asyncio
import time
import uuid
from dataclasses import replace

from lsprotocol import types

from burnish.context.missing_import import missing_imports
from burnish.feedback.notice import first_run_notice
from burnish.feedback.record import Record
from burnish.project.privacy import may_record
from burnish.prompt.context import Context, Piece, Window, with_lf
from burnish.prompt.place import place_at
from burnish_lsp.outcomes.calibration import Calibration, Prediction
from burnish_lsp.outcomes.recorder import Recorder
from burnish_lsp.suggest.debounce import Debounce
from burnish_lsp.suggest.importing import add_imports
from burnish_lsp.suggest.link import Json
from burnish_lsp.suggest.model_state import ModelState
from burnish_lsp.suggest.offer import Offer, next_place, rest_of
from burnish_lsp.suggest.places import IndexOf, Places
from burnish_lsp.suggest.served import adapter_for, project_for
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

_REST_SECONDS = 0.2
_LOADING_SECONDS = 60
_WORTH_LOOKING_PAST = 0.3
_OFFERS_REMEMBERED = 8
_TYPED_ON = "You typed on before the model had answered."


class Silence(Exception):
    """Why there is no suggestion, in a sentence."""


class Suggestions:
    """At most one request is with the model: a newer one, or an edit, ends it."""

    def __init__(self, server: BurnishServer, model: ModelState, index_of: IndexOf) -> None:
        self.places = Places(server, index_of)
        self.recorder = Recorder(server.tell, lambda: self.places.exclusions)
        self._server = server
        self._model = model
        self._debounce = Debounce()
        self._asking: dict[str, asyncio.Task[Json]] = {}
        self._resting: asyncio.TimerHandle | None = None
        self._offer: Offer | None = None
        self._importing: dict[str, tuple[str, Offer]] = {}
        self._calibration = Calibration()
        self._prediction: Prediction | None = None
        self._offered_in: tuple[str, object, object] = ("", None, None)

    async def at(
        self, document: Document, position: types.Position, lead: str, *, by_hand: bool
    ) -> list[Offer]:
        """The offers for a position, each starting with `lead`. Raises `Silence` for none."""
        context = self.places.context(document, position)
        self._model.visit(document.path)
        self._end_request(document.uri)
        self._stop_resting()
        rest = None if by_hand else self._rest(document, context)
        if rest and rest.text.startswith(lead):
            if not rest.text:
                raise Silence("The next thing to type is the closer after the cursor.")
            return [rest]
        task = asyncio.create_task(
            self._ask(document, replace(context, prefix=context.prefix + lead), by_hand=by_hand)
        )
        self._asking[document.uri] = task
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        now = self._server.documents.get(document.uri)
        if task.cancelled() or now is None or now.version != document.version:
            raise Silence(_TYPED_ON)
        offers = self._offers(document, context, lead, task.result(), by_hand=by_hand)
        # The editor may still show an earlier offer, or ask again before it reports an accept.
        earlier = list(self._importing.items())[-_OFFERS_REMEMBERED:]
        self._importing = dict(earlier) | {it.id: (document.uri, it) for it in offers if it.imports}
        return offers

    def opened(self, document: Document) -> None:
        """Read a file ahead, at its end: the likeliest place until the editor names one."""
        self.places.visit(document.uri)
        self._read_when_at_rest(document.uri, types.Position(len(document.lines), 0))

    def moved(self, document: Document, position: types.Position) -> None:
        """The cursor is here. Read ahead if it stays, unless this is just the effect of typing."""
        context = self.places.context(document, position)
        self._model.visit(document.path)
        if self._offer and not context.prefix.startswith(self._offer.context.prefix):
            self.recorder.left(self._offered_in[0])
            self._offer = None
        self._read_when_at_rest(document.uri, position)

    def changed(self, before: str, document: Document) -> None:
        """An edit outdates the request for this document."""
        self._debounce.key(time.monotonic())
        self.places.changed(before, document)
        self._end_request(document.uri)
        self._stop_resting()
        if self._server.settings.suggestions_enabled:
            texts = [document.before + with_lf(t) + document.after for t in (before, document.text)]
            self.recorder.changed(document.uri, *texts)
            self._check_prediction(texts[1])

    def accepted(self, record_id: str) -> None:
        """The editor says that the user took an offer."""
        if self._offer and self._offer.id == record_id:
            self._offer = None
        self.recorder.accepted(record_id)
        if taken := self._importing.pop(record_id, None):
            self._model.in_background(add_imports(self._server, *taken))

    def closed(self, uri: str) -> None:
        """Finish what concerns a document."""
        self._end_request(uri)
        self.recorder.closed(uri)
        if self._offered_in[0] == uri:
            self._offer = None

    def stop(self) -> None:
        """Suggestions were turned off."""
        self._stop_resting()
        for document in self._server.documents:
            self.closed(document.uri)

    def why_not_ready(self) -> str:
        """The model's state, as a reason."""
        status = self._model.status
        if status["state"] == "failed":
            return f"The model is not running: {status['detail']}"
        return f"The model is not ready. {status['detail'] or 'Open a Python file to start it.'}"

    def _rest(self, document: Document, context: Context) -> Offer | None:
        status = self._model.status
        source = (document.uri, status["model"], adapter_for(status, document.path))
        rest = rest_of(self._offer, context) if self._offer and source == self._offered_in else None
        if rest is None:
            self._offer = None
        return rest

    async def _ask(self, document: Document, context: Context, *, by_hand: bool) -> Json:
        if link := self._model.link:
            link.want()
        if by_hand and not self._model.is_ready:
            await self._model.loaded(_LOADING_SECONDS)
        # A server that could not load its model again after a rest tries once more if asked.
        if not (link and (self._model.is_ready or (by_hand and self._model.status["model"]))):
            raise Silence(self.why_not_ready())
        if not by_hand:
            await asyncio.sleep(self._debounce.delay(time.monotonic()))
        body = await self._body(document, context, in_haste=not by_hand)
        with self._model.thinking():
            answer = await link.post("/burnish/suggest", body | {"by_hand": by_hand})
        known = await self.places.known(document, context)
        if known and self._server.client_can("workspace.apply_edit"):
            for found in answer["suggestions"]:
                found["imports"] = missing_imports(context, found["text"], known.imports)
        return answer

    async def _body(self, document: Document, context: Context, *, in_haste: bool) -> Json:
        confidence = self._server.settings.suggestions_confidence
        body = await self.places.body(document, context, in_haste=in_haste)
        status = self._model.status
        writer = _writer(status | {"adapter": adapter_for(status, document.path)})
        threshold = self._calibration.threshold(writer, confidence)
        return body | {"threshold": threshold, "project": project_for(status, document.path)}

    def _check_prediction(self, text: str) -> None:
        if (made := self._prediction) and (is_right := made.verdict(text)) is not None:
            self._prediction = None
            if not self.recorder.is_paused:
                learning = asyncio.to_thread(self._calibration.learn, made, is_right)
                self._model.in_background(learning)

    def _offers(
        self, document: Document, context: Context, lead: str, answer: Json, *, by_hand: bool
    ) -> list[Offer]:
        if not (found := answer["suggestions"]):
            if not lead and place_at(context.prefix, context.suffix).at_line_end:
                self._record(document, [_blank_record(context, answer)])
            raise Silence(answer["silence"])
        offers = [_offer(suggestion, context, lead, by_hand=by_hand) for suggestion in found]
        prediction = Prediction(_writer(answer), context, offers[0].text, found[0]["confidence"])
        self._prediction = None if by_hand or lead else prediction
        self._offer = offers[0]
        self._offered_in = (document.uri, answer["model"], answer["adapter"])
        blank = _blank_record(context, answer)
        records = [
            replace(blank, id=offer.id, suggestion=offer.text, confidence=s["confidence"])
            for offer, s in zip(offers, found, strict=True)
        ]
        self._record(document, records)
        if found[0]["confidence"] >= _WORTH_LOOKING_PAST and (ahead := next_place(offers[0])):
            self._model.in_background(self._prepare(document, ahead, imagined=True))
        return offers

    def _record(self, document: Document, records: list[Record]) -> None:
        if not may_record(document.path, self.places.exclusions):
            return
        sources = self.places.sources(records[0].pieces)
        records = [replace(record, piece_sources=sources) for record in records]
        if notice := first_run_notice():
            self._server.tell(notice, types.MessageType.Info)
        self.recorder.offered(document.uri, *records)

    def _read_when_at_rest(self, uri: str, position: types.Position) -> None:
        async def read() -> None:
            await self._model.loaded(_LOADING_SECONDS)
            is_busy = uri in self._asking and not self._asking[uri].done()
            if self._resting is timer and not is_busy and (now := self._server.documents.get(uri)):
                await self._prepare(now, self.places.context(now, position), imagined=False)

        self._stop_resting()
        loop = asyncio.get_running_loop()
        timer = loop.call_later(_REST_SECONDS, lambda: self._model.in_background(read()))
        self._resting = timer

    async def _prepare(self, document: Document, context: Context, *, imagined: bool) -> None:
        if (link := self._model.link) and self._model.is_ready:
            body = await self._body(document, context, in_haste=False)
            await link.post("/burnish/prepare", body | {"imagined": imagined})

    def _stop_resting(self) -> None:
        if self._resting:
            self._resting.cancel()
        self._resting = None

    def _end_request(self, uri: str) -> None:
        if task := self._asking.pop(uri, None):
            task.cancel()


def _writer(source: Json) -> str:
    """The model and adapter of a status or an answer, as one name."""
    return " ".join(filter(None, (source["model"], source["adapter"])))


def _hint(suggestion: Json) -> str:
    """The import takes the place of the guard's word on an undefined name."""
    if not (imports := suggestion.get("imports")):
        return str(suggestion["hint"])
    rules = {finding["rule"] for finding in suggestion["findings"]} | {*suggestion["mended"]}
    others = [] if rules <= {"undefined-name"} else [suggestion["hint"]]
    return "; ".join([f"adds: {', '.join(imports)}", *others])


def _offer(suggestion: Json, context: Context, lead: str, *, by_hand: bool) -> Offer:
    return Offer(
        id=uuid.uuid4().hex,
        text=lead + suggestion["text"],
        hint=_hint(suggestion),
        imports=suggestion.get("imports", ()),
        context=context,
        by_hand=by_hand,
        harmful=suggestion["harmful"],
        # A team's server may be of a release that offers only whole lines.
        ends_line=suggestion.get("ends_line", True),
    )


def _blank_record(context: Context, answer: Json) -> Record:
    """What was asked and of which model, with no suggestion and no outcome yet."""
    return Record(
        id=uuid.uuid4().hex,
        time=time.time(),
        path=context.path,
        prefix=context.prefix,
        suffix=context.suffix,
        suggestion="",
        outcome="unseen",
        kept=None,
        model=answer["model"],
        adapter=answer["adapter"],
        window=Window(**answer["window"]),
        pieces=tuple(Piece(**piece) for piece in answer["pieces"]),
    )
