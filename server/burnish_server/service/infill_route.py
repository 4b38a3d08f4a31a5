"""`/infill`, with llama.cpp's fields, as llama.vim sends them."""

import time
from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from burnish.prompt.context import Piece
from burnish.prompt.formats import Parts, format_for
from burnish.prompt.window import first_tokens, last_tokens
from burnish_server.inference.engine import Engine
from burnish_server.inference.raw import RawOptions, write
from burnish_server.inference.sampling import Sampling
from burnish_server.service.exchange import (
    Body,
    Items,
    Json,
    on_model,
    read_body,
    stream_from_model,
)
from burnish_server.service.openai_routes import Stops

MAX_CHUNKS = 1024
_DEFAULT_TOKENS = 256


class Chunk(Body):
    text: str
    filename: str = "tmp"


class InfillBody(Body):
    """`prompt` is the text of the cursor's line, up to the cursor. It ends the prefix."""

    input_prefix: str
    input_suffix: str
    input_extra: Annotated[Items[Chunk], Field(max_length=MAX_CHUNKS)] = Field(default_factory=list)
    prompt: str = ""
    n_predict: Annotated[int, Field(ge=-1)] = -1
    n_indent: Annotated[int, Field(ge=0)] = 0
    t_max_predict_ms: float | None = None
    temperature: Annotated[float, Field(le=100)] = 0.8
    top_k: int = 40
    top_p: Annotated[float, Field(ge=0, le=1)] = 0.95
    min_p: Annotated[float, Field(ge=0, le=1)] = 0.05
    seed: int = -1
    stop: Stops = Field(default_factory=list)
    stream: bool = False
    response_fields: Items[str] = Field(default_factory=list)


async def infill(request: Request) -> Response:
    """Write what goes between the prefix and the suffix. Text that does not fit is left out."""
    body = await read_body(request, InfillBody)
    if body.stream:
        return await stream_from_model(request, lambda suggester: _events(suggester.engine, body))
    events = await on_model(request, lambda suggester: list(_events(suggester.engine, body)))
    result: Json = events[-1] | {"content": "".join(event["content"] for event in events)}
    if body.response_fields:
        flat = result | {f"timings/{key}": value for key, value in result["timings"].items()}
        result = {name: flat[name] for name in body.response_fields if name in flat}
    return JSONResponse(result)


def _events(engine: Engine, body: InfillBody) -> Iterator[Json]:
    parts, truncated = _parts(engine, body)
    leading, text = format_for(engine.vocabulary).lay_out(parts, engine.vocabulary)
    prompt = (leading + engine.vocabulary.encode(text))[1 - engine.length :]
    options = RawOptions(
        max_tokens=_DEFAULT_TOKENS if body.n_predict < 0 else body.n_predict,
        sampling=Sampling(body.temperature, max(0, body.top_k), body.top_p, body.min_p),
        stop=body.stop,
        seed=None if body.seed < 0 else body.seed,
        ends_at=_line_rule(body),
    )
    read_before, started = engine.tokens_read, time.perf_counter()
    read, read_at, written, ending = 0, None, 0, None
    for step in write(engine, prompt or [engine.vocabulary.end], options):
        if read_at is None:
            read, read_at = min(len(prompt), engine.tokens_read - read_before), time.perf_counter()
        written, ending = written + (step.token is not None), step.ending
        yield {"content": step.text, "stop": False}
    read_at = read_at or started
    yield {
        "content": "",
        "stop": True,
        "stop_type": ending,
        "truncated": truncated,
        "tokens_predicted": written,
        "tokens_evaluated": len(prompt),
        "tokens_cached": len(prompt) + written,
        "timings": _timings("prompt", read, read_at - started)
        | _timings("predicted", written, time.perf_counter() - read_at),
    }


def _parts(engine: Engine, body: InfillBody) -> tuple[Parts, bool]:
    vocabulary, room = engine.vocabulary, min(2 * engine.tuning.budget, engine.length * 3 // 4)
    pieces: list[Piece] = []
    left = room // 2
    for chunk in reversed(body.input_extra):
        left -= len(vocabulary.encode((chunk.filename + chunk.text)[: 12 * room])) + 4
        if left < 0:
            break
        pieces.insert(0, Piece(chunk.filename, chunk.text))
    prefix = last_tokens(body.input_prefix, vocabulary, room * 3 // 8)
    line = last_tokens(body.prompt, vocabulary, room // 4)
    suffix = first_tokens(body.input_suffix, vocabulary, room // 8)
    given = (body.input_prefix, body.prompt, body.input_suffix, len(body.input_extra))
    parts = Parts("filename" if pieces else "", prefix + line, "", suffix, pieces)
    return parts, given != (prefix, line, suffix, len(pieces))


def _line_rule(body: InfillBody) -> Callable[[str], int | None]:
    """End before a line that is indented too little, or at a line's end once the time is up."""
    deadline: list[float] = []

    def ends_at(text: str) -> int | None:
        if not deadline:
            deadline.append(time.monotonic() + (body.t_max_predict_ms or 0) / 1000)
        head, newline, last = text.rpartition("\n")
        code = last.lstrip(" \t")
        dedents = code and len(last) - len(code) < body.n_indent
        is_late = (body.t_max_predict_ms or 0) > 0 and time.monotonic() > deadline[0] and not code
        return len(head) if newline and (dedents or is_late) else None

    return ends_at


def _timings(stage: str, count: int, seconds: float) -> Json:
    return {
        f"{stage}_n": count,
        f"{stage}_ms": seconds * 1000,
        f"{stage}_per_token_ms": seconds * 1000 / max(1, count),
        f"{stage}_per_second": count / max(seconds, 1e-9),
    }
