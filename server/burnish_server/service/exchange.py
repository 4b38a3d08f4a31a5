"""What the routes share: reading a body, and work on the model that ends when its client leaves."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse

from burnish.errors import BurnishError
from burnish.registry.scope import NO_PROJECT
from burnish_server.inference.engine import Cancelled
from burnish_server.service.host import ModelHost
from burnish_server.service.refusal import Refusal
from burnish_server.service.worker import MAX_WAITING, Job, QueueFull
from burnish_server.suggest.suggester import Suggester

MAX_BODY_BYTES = 8 * 2**20
MAX_VALUES = 140_000
_STRING_OR_MARK = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([,\[{])', re.DOTALL)
FORESEEN = (Refusal, BurnishError, Cancelled, ClientDisconnect)

Json = dict[str, Any]
T = TypeVar("T")
B = TypeVar("B", bound="Body")
# Its check ends at the first faulty item.
Items = Annotated[list[T], Field(fail_fast=True)]


class Body(BaseModel):
    """A request's JSON. Unknown fields are ignored, as clients send those of other servers."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, frozen=True)


def host_of(request: Request) -> ModelHost:
    """The server's model."""
    host: ModelHost = request.app.state.host
    return host


async def read_body(request: Request, shape: type[B]) -> B:
    """The body, or a refusal that names the field at fault."""
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY_BYTES:
            limit = (
                f"is over {MAX_BODY_BYTES // 2**20} MB. Send a shorter prompt, prefix or suffix."
            )
            raise Refusal(413, limit, "body")
    if _has_too_many_values(data):
        raise Refusal(400, f"has over {MAX_VALUES:,} values. Send shorter lists.", "body")
    try:
        return shape.model_validate_json(data)
    except ValidationError as error:
        # A union has a fault for each of its types. The one that got furthest is what was meant.
        faults = error.errors(include_input=False, include_url=False, include_context=False)
        own = [fault for fault in faults if fault["loc"][:1] == faults[0]["loc"][:1]]
        fault = max(own, key=lambda it: (not it["type"].endswith("_type"), len(it["loc"])))
        inner = [str(part) for part in faults[0]["loc"][1:] if _is_a_key(part)]
        field = ".".join([*map(str, fault["loc"][:1]), *inner])
        raise Refusal(400, f"{fault['msg']}.", field or "body") from None


def _has_too_many_values(data: bytearray) -> bool:
    """Parsed, a value takes a hundred times the room of its text, and a faulty one far more."""
    if sum(map(data.count, b",[{")) <= MAX_VALUES:
        return False
    marks = (found for found in _STRING_OR_MARK.finditer(data) if found.lastindex)
    return next(islice(marks, MAX_VALUES, None), None) is not None


def _is_a_key(part: int | str) -> bool:
    """For a union, pydantic also lists the type that it tried."""
    return isinstance(part, int) or (part.isidentifier() and part not in ("str", "int"))


async def on_model(
    request: Request, work: Callable[[Suggester], T], project: str = NO_PROJECT
) -> T:
    """Run work on the model's thread, and give it up if the client goes away."""
    host = host_of(request)
    job = _submit(host, work, project)
    result = asyncio.wrap_future(job.result)
    leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([result, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        host.worker.cancel(job)
        result.cancel()
        leaving.cancel()


async def stream_from_model(
    request: Request, work: Callable[[Suggester], Iterable[Json]], last: str = ""
) -> StreamingResponse:
    """Send what `work` yields as server-sent events. A fault before the first one is a refusal."""
    events = _events(host_of(request), work)
    first, leaving = asyncio.ensure_future(anext(events)), asyncio.ensure_future(request.receive())
    await asyncio.wait([first, leaving], return_when=asyncio.FIRST_COMPLETED)
    leaving.cancel()
    if first.cancel():
        raise ClientDisconnect
    opening = first.result()

    async def lines() -> AsyncIterator[str]:
        async with aclosing(events):
            yield event_line(opening)
            try:
                async for event in events:
                    yield event_line(event)
                    # With events waiting, nothing else would let a closed connection be noticed.
                    await asyncio.sleep(0)
            except FORESEEN as error:
                yield event_line(refusal_for(error).body())
        yield last

    return StreamingResponse(lines(), media_type="text/event-stream")


def event_line(event: Json) -> str:
    """One server-sent event."""
    return f"data: {json.dumps(event)}\n\n"


def refusal_for(error: Exception) -> Refusal:
    """How to tell a client of a fault."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, BurnishError):
        return Refusal(503, str(error))
    if isinstance(error, Cancelled | ClientDisconnect):
        return Refusal(503, "the request was broken off. Send it again.")
    return Refusal(500, f"the server failed: {error!r}. Please report this.")


async def _events(
    host: ModelHost, work: Callable[[Suggester], Iterable[Json]]
) -> AsyncGenerator[Json, None]:
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[Json | None] = asyncio.Queue()

    def produce(suggester: Suggester) -> None:
        for event in work(suggester):
            loop.call_soon_threadsafe(queue.put_nowait, event)

    job = _submit(host, produce, NO_PROJECT)
    job.result.add_done_callback(lambda _: loop.call_soon_threadsafe(queue.put_nowait, None))
    try:
        while (event := await queue.get()) is not None:
            yield event
        job.result.result()
    finally:
        host.worker.cancel(job)


def _submit(host: ModelHost, work: Callable[[Suggester], T], project: str) -> Job[T]:
    if host.model is None:
        raise Refusal(503, "the model is not loaded yet. Wait until /health answers 200.")
    try:
        return host.submit(work, project)
    except QueueFull:
        raise Refusal(429, f"{MAX_WAITING} requests are waiting already. Try again.") from None
