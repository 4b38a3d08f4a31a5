"""The connection to the inference server: found or started, listened to, and made again."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish_lsp.suggest.liveness import HEALTH_SECONDS, HungError, Liveness, kill_server

if TYPE_CHECKING:
    import httpx

    from burnish_lsp.suggest.launch import Launch

Json = dict[str, Any]

_START_SECONDS = 90
_RETRIES_UNASKED = 2
_MAX_BACK_OFF = 60
_HEALTHY_SECONDS = 60
# The first scores matter more than the first suggestion, and both need the processor.
_FIRST_DELAY = 0.5


@dataclass(frozen=True)
class Target:
    """A server that the user named, or with no `url` the one on this machine."""

    url: str = ""
    token: str = field(default="", repr=False)


class Link:
    """Tells `on_event` of the server's events, and of its own as `{"status": ...}`."""

    def __init__(
        self, target: Target, model: Callable[[], str], on_event: Callable[[Json], None]
    ) -> None:
        self.target = target
        self._model = model
        self._on_event = on_event
        self._client: httpx.AsyncClient | None = None
        self._launch: Launch | None = None
        self._wanted = asyncio.Event()
        self._liveness = Liveness()
        self._task = asyncio.create_task(self._keep_up())

    def want(self) -> None:
        """The user is at work: connect again if the server has gone."""
        self._wanted.set()
        self._liveness.doubt()

    async def post(self, route: str, body: Json) -> Json:
        """Send a request. Cancelling this closes its connection, which stops the model."""
        import httpx

        if self._client is None or self._client.is_closed:
            raise BurnishError("the inference server is not running.")
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            with self._liveness.waiting():
                response = await self._client.post(route, content=content)
            answer: Json = _checked(response).json()
        except (httpx.HTTPError, ValueError) as error:
            raise BurnishError(f"the inference server did not answer ({_cause(error)}).") from error
        return answer

    def close(self) -> None:
        """Let go. A server that an editor started exits soon after its last client has."""
        self._task.cancel()

    async def _keep_up(self) -> None:
        await asyncio.sleep(_FIRST_DELAY)
        await asyncio.to_thread(import_module, "httpx")
        failures = 0
        while True:
            started = time.monotonic()
            try:
                await self._listen()
                failures = 0
                self._report("off", "The inference server was stopped. Typing starts it again.")
            except (BurnishError, OSError) as error:
                failures = 1 if time.monotonic() - started > _HEALTHY_SECONDS else failures + 1
                self._report("failed", str(error))
            self._wanted.clear()
            await asyncio.sleep(min(_MAX_BACK_OFF, 2**failures / 2))
            if not 0 < failures <= _RETRIES_UNASKED:
                await self._wanted.wait()

    async def _listen(self) -> None:
        """Returns if the server ends in good order."""
        import httpx

        server = self.target if self.target.url else await self._local_server()
        try:
            async with (
                httpx.AsyncClient(
                    base_url=server.url,
                    headers={"Authorization": f"Bearer {server.token}".strip()},
                    timeout=httpx.Timeout(None, connect=5),
                    # A proxy must never see code that was meant for this machine.
                    trust_env=server.url.startswith("https:"),
                ) as self._client,
                asyncio.TaskGroup() as tasks,
            ):
                watching = tasks.create_task(self._liveness.watch(self._client))
                status = await self._read_events(self._client)
                watching.cancel()
        except (httpx.InvalidURL, ValueError, ExceptionGroup) as error:
            cause = _innermost(error)
            if isinstance(cause, BurnishError):
                raise cause from None
            if isinstance(cause, HungError):
                raise BurnishError(self._replace_hung(server)) from error
            await asyncio.sleep(0.5)  # A server that is ending has yet to log why.
            raise BurnishError(self._why_lost(cause)) from error
        if status.get("state") == "failed":
            raise BurnishError(status["detail"])

    async def _read_events(self, client: "httpx.AsyncClient") -> Json:
        """Gives the last status."""
        status: Json = {}
        with self._liveness.waiting():
            response = await client.send(
                client.build_request("GET", "/burnish/events"), stream=True
            )
        async with aclosing(response):
            if response.is_error:
                await response.aread()
            async for line in _checked(response).aiter_lines():
                if line.startswith("data: "):
                    event = json.loads(line.removeprefix("data: "))
                    status = event.get("status", status)
                    self._on_event(event)
        return status

    def _replace_hung(self, server: Target) -> str:
        silence = f"gave no answer for {HEALTH_SECONDS} seconds"
        if self.target.url:
            return f"{server.url} {silence}. Start it again on its machine."
        kill_server(server.url)
        return f"the inference server {silence}, so it was ended. A new one is starting."

    def _why_lost(self, error: Exception) -> str:
        if self.target.url:
            return (
                f"cannot reach {self.target.url} ({_cause(error)}). "
                "Check that it runs, and the setting burnish.server.url."
            )
        failure = self._launch and self._launch.failure()
        return f"the inference server failed: {failure or 'it ended. It will be started again.'}"

    async def _local_server(self) -> Target:
        from burnish.registry.server_file import running_server
        from burnish_lsp.suggest.launch import launch_server

        deadline, self._launch = time.monotonic() + _START_SECONDS, None
        launch_at, back_off = 0.0, 1.0
        while (address := running_server()) is None:
            if self._launch and (failure := self._launch.failure()):
                raise BurnishError(failure)
            if time.monotonic() > deadline:
                raise BurnishError("the inference server did not start. Run `burnish doctor`.")
            has_ended = self._launch is None or self._launch.process.poll() is not None
            # Each one ends at once for as long as another process holds the server's lock.
            if has_ended and time.monotonic() >= launch_at:
                launch_at, back_off = time.monotonic() + back_off, 2 * back_off
                require_extra("serve")
                self._report("loading", "Starting the inference server")
                self._launch = launch_server(self._model())
            await asyncio.sleep(0.1)
        return Target(address.url, address.token)

    def _report(self, state: str, detail: str) -> None:
        self._on_event({"status": {"state": state, "detail": detail}})


def _checked(response: "httpx.Response") -> "httpx.Response":
    if not response.is_error:
        return response
    message = f"it answered {response.status_code}."
    with suppress(ValueError, LookupError, TypeError):
        message = response.json()["error"]["message"]
    if response.status_code == 404:
        message = (
            "it is no Burnish server. Name Ollama, llama-server or vLLM in the setting "
            "burnish.model, and clear burnish.server.url."
        )
    if response.status_code == 401:
        message = "it did not accept the token. Check the setting burnish.server.token."
    raise BurnishError(f"the inference server refused: {message}")


def _innermost(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__
