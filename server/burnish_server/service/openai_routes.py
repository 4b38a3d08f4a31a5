"""`/v1/models` and `/v1/completions`, as OpenAI's clients expect them."""

import codecs
import secrets
import time
from collections.abc import Iterable, Iterator
from typing import Annotated, cast

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from burnish.prompt.formats import Parts, format_for
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.engine import Engine
from burnish_server.inference.raw import DecodedToken, RawOptions, write
from burnish_server.inference.sampling import Sampling, likeliest
from burnish_server.service.exchange import (
    Body,
    Items,
    Json,
    host_of,
    on_model,
    read_body,
    stream_from_model,
)
from burnish_server.service.refusal import Refusal
from burnish_server.suggest.suggester import Suggester

MAX_CHOICES = 16
MAX_STOPS = 32
MAX_STOP = 200
MAX_LOGPROBS = 20
_MAX_CHARACTERS_A_TOKEN = 32

Stop = Annotated[str, Field(max_length=MAX_STOP)]
Stops = Annotated[Items[Stop], Field(max_length=MAX_STOPS)]
Penalty = Annotated[float, Field(ge=-2, le=2)]


class StreamOptions(Body):
    include_usage: bool | None = None


class CompletionBody(Body):
    """`model` may be anything: the server has one."""

    prompt: str | Items[str] | Items[int] | Items[Items[int]]
    model: str | None = None
    suffix: str | None = None
    max_tokens: Annotated[int, Field(ge=0)] | None = 16
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    n: Annotated[int, Field(ge=1, le=MAX_CHOICES)] | None = None
    best_of: Annotated[int, Field(ge=1)] | None = None
    stop: Stop | Stops | None = None
    seed: int | None = None
    echo: bool | None = None
    logprobs: Annotated[int, Field(ge=0, le=MAX_LOGPROBS)] | None = None
    logit_bias: dict[int, Annotated[float, Field(ge=-100, le=100)]] | None = None
    presence_penalty: Penalty | None = None
    frequency_penalty: Penalty | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None


async def models(request: Request) -> Response:
    """The one model that is served."""
    status = host_of(request).board.status
    entry = {"id": status.model, "object": "model", "created": 0, "owned_by": "burnish"}
    data = [entry | {"adapter": status.adapter}] if status.model else []
    return JSONResponse({"object": "list", "data": data})


async def completions(request: Request) -> Response:
    """Continue each prompt, or fill in before `suffix` if the model can."""
    body = await read_body(request, CompletionBody)
    if body.best_of and body.best_of != (body.n or 1):
        raise Refusal(400, "is not supported. Ask for several choices with n.", "best_of")
    envelope = {
        "id": f"cmpl-{secrets.token_hex(12)}",
        "object": "text_completion",
        "created": int(time.time()),
        "model": host_of(request).board.status.model,
    }
    if not body.stream:
        merged = await on_model(request, lambda s: _merge(_chunks(s.engine, body)))
        return JSONResponse(envelope | merged)
    wants_usage = body.stream_options and body.stream_options.include_usage

    def events(suggester: Suggester) -> Iterator[Json]:
        chunks = _chunks(suggester.engine, body)
        return (envelope | chunk for chunk in chunks if chunk["choices"] or wants_usage)

    return await stream_from_model(request, events, "data: [DONE]\n\n")


def _chunks(engine: Engine, body: CompletionBody) -> Iterator[Json]:
    """One chunk for each token, and a last one with the usage."""
    prompts = [_tokens(engine, prompt, body.suffix) for prompt in _prompts(body)]
    _check_tokens(body.logit_bias or {}, engine.vocabulary, "logit_bias")
    written = 0
    for index, prompt in enumerate(p for p in prompts for _ in range(body.n or 1)):
        offset = 0
        for step in _echo(engine, prompt, body) if body.echo else ():
            yield _chunk(engine.vocabulary, step, index, offset, body.logprobs)
            offset += len(step.text)
        for step in write(engine, prompt, _options(body, engine, index)):
            yield _chunk(engine.vocabulary, step, index, offset + step.start, body.logprobs)
            written += step.token is not None
    read = sum(map(len, prompts))
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    yield {"choices": [], "usage": usage}


def _prompts(body: CompletionBody) -> list[str | list[int]]:
    is_one = isinstance(body.prompt, str) or not body.prompt or isinstance(body.prompt[0], int)
    prompts = cast("list[str | list[int]]", [body.prompt] if is_one else body.prompt)
    if len(prompts) * (body.n or 1) > MAX_CHOICES:
        raise Refusal(400, f"asks for over {MAX_CHOICES} choices. Send several requests.", "prompt")
    return prompts


def _tokens(engine: Engine, prompt: str | list[int], suffix: str | None) -> list[int]:
    vocabulary = engine.vocabulary
    limit = f"is over the model's limit of {engine.length:,} tokens. Send less text."
    field = "suffix" if len(suffix or "") > len(prompt) else "prompt"
    if len(prompt) + len(suffix or "") > engine.length * _MAX_CHARACTERS_A_TOKEN:
        raise Refusal(400, limit, field)
    if isinstance(prompt, list):
        _check_tokens(prompt, vocabulary, "prompt")
        tokens = prompt
    elif suffix:
        leading, text = format_for(vocabulary).lay_out(Parts("", prompt, "", suffix), vocabulary)
        tokens = leading + vocabulary.encode(text)
    else:
        tokens = [*vocabulary.opening, *vocabulary.encode(prompt)]
    if len(tokens) >= engine.length:
        raise Refusal(400, limit, field)
    return tokens or [vocabulary.end]


def _check_tokens(tokens: Iterable[int], vocabulary: Vocabulary, field: str) -> None:
    if not all(0 <= token < len(vocabulary.pieces) for token in tokens):
        raise Refusal(400, f"token ids must be from 0 to {len(vocabulary.pieces) - 1}.", field)


def _options(body: CompletionBody, engine: Engine, index: int) -> RawOptions:
    return RawOptions(
        max_tokens=engine.length if body.max_tokens is None else body.max_tokens,
        sampling=Sampling(
            temperature=1.0 if body.temperature is None else body.temperature,
            top_p=1.0 if body.top_p is None else body.top_p,
        ),
        stop=[body.stop] if isinstance(body.stop, str) else body.stop or (),
        seed=None if body.seed is None else body.seed + index,
        bias=body.logit_bias or {},
        presence_penalty=body.presence_penalty or 0.0,
        frequency_penalty=body.frequency_penalty or 0.0,
    )


def _echo(engine: Engine, prompt: list[int], body: CompletionBody) -> Iterator[DecodedToken]:
    if body.logprobs is None:
        yield DecodedToken(engine.vocabulary.decode(prompt).decode(errors="replace"))
        return
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    for index, token in enumerate(prompt):
        scores = engine.predict(prompt[:index], prompt[index:-1].copy) if index else None
        text = decoder.decode(engine.vocabulary.pieces[token], final=index == len(prompt) - 1)
        yield DecodedToken(text, token, scores)


def _chunk(
    vocabulary: Vocabulary, step: DecodedToken, index: int, offset: int, top: int | None
) -> Json:
    def name(token: int) -> str:
        return vocabulary.pieces[token].decode(errors="backslashreplace")

    logprobs: Json | None = None
    if top is not None:
        logprobs = {"tokens": [], "token_logprobs": [], "top_logprobs": [], "text_offset": []}
    if logprobs and step.token is not None:
        scores = step.scores
        best = likeliest(scores, top) if top and scores is not None else ()
        logprobs = {
            "tokens": [name(step.token)],
            "token_logprobs": [None if scores is None else float(scores[step.token])],
            "top_logprobs": [None if scores is None else {name(t): float(scores[t]) for t in best}],
            "text_offset": [offset],
        }
    finish = step.ending and ("length" if step.ending == "limit" else "stop")
    choice = {"index": index, "text": step.text, "logprobs": logprobs, "finish_reason": finish}
    return {"choices": [choice]}


def _merge(chunks: Iterable[Json]) -> Json:
    choices: dict[int, Json] = {}
    usage = None
    for chunk in chunks:
        usage = chunk.get("usage")
        for part in chunk["choices"]:
            if (whole := choices.setdefault(part["index"], part)) is not part:
                whole["text"] += part["text"]
                whole["finish_reason"] = part["finish_reason"]
                for key, values in (part["logprobs"] or {}).items():
                    whole["logprobs"][key] += values
    return {"choices": list(choices.values()), "usage": usage}
