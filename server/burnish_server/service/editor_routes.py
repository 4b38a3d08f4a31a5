"""Burnish's own routes, which the language server uses."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from burnish.errors import BurnishError
from burnish.prompt.calibration import DEFAULT_CONFIDENCE
from burnish.prompt.context import Context, Piece, with_lf
from burnish.prompt.names import Names
from burnish.quality.model.options import Options
from burnish.registry.model_choice import choose_model
from burnish.registry.scope import recent_project_key
from burnish_server.service.exchange import Body, event_line, host_of, on_model, read_body
from burnish_server.service.presence import Presence
from burnish_server.service.refusal import Refusal
from burnish_server.service.status import Event
from burnish_server.suggest.rewrites import rewrites
from burnish_server.suggest.suggester import Question

MAX_PIECES = 64
MAX_PATH = 4096
MAX_DOCUMENT = 256
# Reading on holds a key up for one batch, so it waits for a pause in the typing.
_PAUSE_SECONDS = 0.4
_MAX_REWRITE_TEXT = 16_000
_MAX_REWRITES = 16
_IMAGINED = "fetch the next suggestion"
_READ_ON = "read a longer window"


class FileBody(Body):
    path: Annotated[str, Field(max_length=MAX_PATH)] = ""
    project: Annotated[str, Field(max_length=MAX_PATH)] | None = None

    def project_key(self) -> str:
        """The project that is named, or else that of the path."""
        return recent_project_key(self.path) if self.project is None else self.project


class PlaceBody(FileBody):
    prefix: str
    suffix: str = ""
    pieces: Annotated[tuple[Piece, ...], Field(max_length=MAX_PIECES, fail_fast=True)] = ()
    document: Annotated[str, Field(max_length=MAX_DOCUMENT)] = ""
    options: Options = Options()
    names: Names | None = None
    threshold: Annotated[float, Field(ge=0, le=1)] = DEFAULT_CONFIDENCE

    def question(self) -> Question:
        """What is asked, with LF line ends."""
        context = Context(self.path, with_lf(self.prefix), with_lf(self.suffix), self.pieces)
        return Question(
            context,
            options=self.options,
            document=self.document,
            threshold=self.threshold,
            names=self.names,
        )


class SuggestBody(PlaceBody):
    by_hand: bool = False
    guard: bool = True


class PrepareBody(PlaceBody):
    imagined: bool = False


class RewriteBody(FileBody):
    prompt: Annotated[str, Field(min_length=1, max_length=_MAX_REWRITE_TEXT)]
    code: Annotated[str, Field(min_length=1, max_length=_MAX_REWRITE_TEXT)]
    lines: tuple[int, int]
    count: Annotated[int, Field(ge=1, le=_MAX_REWRITES)] = 1


class ModelBody(Body):
    name: Annotated[str, Field(min_length=1, max_length=MAX_PATH)]
    keep: bool = False


async def suggest(request: Request) -> Response:
    """Checked suggestions for a cursor."""
    body, host = await read_body(request, SuggestBody), host_of(request)
    host.worker.drop_chore(_IMAGINED)
    host.worker.drop_chore(_READ_ON)
    question = replace(body.question(), by_hand=body.by_hand, guard=body.guard)
    project = body.project_key()
    answer = await on_model(request, lambda suggester: host.answer(suggester, question), project)
    host.when_idle(_READ_ON, lambda s: s.read_on(question), project, delay=_PAUSE_SECONDS)
    return JSONResponse(answer)


async def prepare(request: Request) -> Response:
    """Read a place ahead of time, whenever no request is waiting."""
    body, host = await read_body(request, PrepareBody), host_of(request)
    if host.model:
        question, name = body.question(), _IMAGINED if body.imagined else "read ahead"
        project, is_real = body.project_key(), not body.imagined
        host.when_idle(
            name, lambda s: s.prepare(question, imagined=body.imagined), project, may_swap=is_real
        )
        if is_real:
            host.when_idle(_READ_ON, lambda s: s.read_on(question), project, delay=_PAUSE_SECONDS)
    return JSONResponse({}, 202)


async def rewrite(request: Request) -> Response:
    """Other versions of some code, unchecked: only the editor knows its file and project."""
    body = await read_body(request, RewriteBody)
    texts = await on_model(
        request,
        lambda it: rewrites(it.model, body.prompt, body.code, range(*body.lines), body.count),
        body.project_key(),
    )
    return JSONResponse({"rewrites": texts})


async def change_model(request: Request) -> Response:
    """Serve another model. Only a server on loopback takes this: it names files on its machine."""
    body = await read_body(request, ModelBody)
    if not request.app.state.access.local:
        raise Refusal(403, "a shared server's model is changed on its own machine.", "name")
    try:
        await asyncio.wrap_future(host_of(request).start_changing_model(body.name))
    except BurnishError as error:
        raise Refusal(400, str(error), "name") from error
    if body.keep:
        choose_model(body.name)
    return await status(request)


async def status(request: Request) -> Response:
    """The state, the model, the adapter, and what was chosen for speed."""
    host = host_of(request)
    return JSONResponse(asdict(host.board.status) | {"tuning": host.tuning})


async def events(request: Request) -> Response:
    """Each change of status, and each notice, for as long as the client listens."""
    board, loop = host_of(request).board, asyncio.get_running_loop()
    presence: Presence = request.app.state.presence
    queue: asyncio.Queue[Event | None] = asyncio.Queue()

    def listener(event: Event) -> None:
        loop.call_soon_threadsafe(queue.put_nowait, event)

    async def lines() -> AsyncIterator[str]:
        ending = asyncio.ensure_future(presence.ending.wait())
        ending.add_done_callback(lambda _: queue.put_nowait(None))
        board.listen(listener)
        try:
            while event := await queue.get():
                yield event_line(event)
        finally:
            board.leave(listener)
            ending.cancel()

    return StreamingResponse(lines(), media_type="text/event-stream")
