"""Raw completions with log-probabilities over HTTP, in OpenAI's dialect or in Ollama's."""

import json
import math
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from burnish.errors import BurnishError
from burnish.registry.endpoint_name import EndpointName
from burnish.spelling import did_you_mean

Json = dict[str, Any]

# Ollama loads a model when it is first asked.
ANSWER_SECONDS = 60
_CONNECT_SECONDS = 5
_MAX_QUOTED = 200
_MAX_LISTED = 8


class EndpointError(BurnishError):
    """The user's server is not there, or did not answer as it should."""


@dataclass(frozen=True)
class Chunk:
    """Mostly one token. `probability` is None if the server gives none."""

    text: str
    probability: float | None


class EndpointClient:
    """Connects at once, to learn the server's dialect and the model's id."""

    def __init__(self, name: EndpointName) -> None:
        self._url = name.url
        key = os.environ.get("BURNISH_API_KEY", "").strip()
        self._http = httpx.Client(
            headers={b"Authorization": f"Bearer {key}".encode()} if key else {},
            timeout=httpx.Timeout(ANSWER_SECONDS, connect=_CONNECT_SECONDS),
            # llama-server closes a connection after a stream, and does not say that it will.
            limits=httpx.Limits(max_keepalive_connections=0),
            # A proxy must never see code that it could read.
            trust_env=name.url.startswith("https:") and not name.is_local,
        )
        try:
            with self._explained():
                self.model = self._chosen(name.model)
                # Ollama's OpenAI route would wrap the prompt in a chat template.
                self._is_ollama = self._http.get(f"{self._url}/").text == "Ollama is running"
        except EndpointError:
            self.close()
            raise

    def count_tokens(self, text: str) -> int | None:
        """The tokens that the server makes of a prompt, if it says."""
        route, body = self._request(text, 1, None)
        with self._explained():
            answer = self._checked(self._http.post(route, json=body | {"stream": False})).json()
            usage = answer.get("usage") or {}
            count: int | None = answer.get("prompt_eval_count", usage.get("prompt_tokens"))
            return count

    def complete(self, prompt: str, limit: int, seed: int | None) -> Generator[Chunk, None, None]:
        """The likeliest text or, with a seed, a varied one. Closing this stops the server."""
        route, body = self._request(prompt, limit, seed)
        with self._explained(), self._http.stream("POST", route, json=body) as response:
            lines = (
                it.removeprefix("data:").strip() for it in self._checked(response).iter_lines()
            )
            for event in (json.loads(line) for line in lines if line.startswith("{")):
                if "error" in event:
                    raise self._refusal(event)
                if (chunk := _chunk(event)).text:
                    yield chunk

    def close(self) -> None:
        """Let go of the connections."""
        self._http.close()

    def _request(self, prompt: str, limit: int, seed: int | None) -> tuple[str, Json]:
        sampling = {"temperature": 0} if seed is None else {"temperature": 0.8, "seed": seed}
        body = {"model": self.model, "prompt": prompt, "stream": True}
        if self._is_ollama:
            options = sampling | {"num_predict": limit, "repeat_penalty": 1}
            own = {"raw": True, "logprobs": True, "options": options}
            return f"{self._url}/api/generate", body | own
        return f"{self._url}/v1/completions", body | sampling | {"max_tokens": limit, "logprobs": 1}

    def _chosen(self, wanted: str) -> str:
        listing = self._checked(self._http.get(f"{self._url}/v1/models")).json()
        ids = [str(model["id"]) for model in listing["data"] or ()]
        found = [it for it in ids if not wanted or it in (wanted, f"{wanted}:latest")]
        if len(found) == 1:
            return found[0]
        if not ids:
            raise EndpointError(f"{self._url} has no model. Load one there first.")
        fault = (
            f"has no model '{wanted}'.{did_you_mean(wanted, ids)}"
            if wanted
            else "has several models."
        )
        raise EndpointError(
            f"{self._url} {fault} Name one as {self._url}#MODEL: {', '.join(ids[:_MAX_LISTED])}."
        )

    def _checked(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        if response.status_code in (401, 403):
            raise EndpointError(f"{self._url} refused access. Set BURNISH_API_KEY to its key.")
        body = {"error": f"status {response.status_code} at {response.url.path}"}
        with suppress(ValueError, LookupError, TypeError):
            body = {"error": json.loads(response.read())["error"]}
        raise self._refusal(body)

    def _refusal(self, body: Json) -> EndpointError:
        error = body["error"]
        said = str(error.get("message") if isinstance(error, dict) else error)[:_MAX_QUOTED]
        return EndpointError(f"{self._url} refused: {said.rstrip('.')}. Check it and the address.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise EndpointError(
                f"cannot reach {self._url} ({cause}). Check that it runs."
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise EndpointError(
                f"{self._url} does not answer as OpenAI's API does. Name the address that has "
                "/v1/models and /v1/completions under it."
            ) from error


def _chunk(event: Json) -> Chunk:
    [choice] = event.get("choices") or [event]
    given = choice.get("logprobs") or {}
    if isinstance(given, dict):
        # llama-server answers in the form of OpenAI's chat route.
        given = given.get("content") or given.get("token_logprobs") or []
    logs = [it["logprob"] if isinstance(it, dict) else it for it in given]
    text = choice.get("text") or choice.get("response") or ""
    return Chunk(str(text), math.exp(min(0, sum(logs))) if logs else None)
