"""Telling a server that has stopped answering from one that is busy."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import httpx

_PATIENCE_SECONDS = 3
HEALTH_SECONDS = 12


class HungError(Exception):
    """The server accepts connections, and answers none."""


class Liveness:
    """A working server answers `/health` at once, whatever its model is doing."""

    def __init__(self) -> None:
        self._in_doubt = asyncio.Event()
        self._waiting = 0

    def doubt(self) -> None:
        """Ask the server how it is, unless it answers something else soon."""
        self._in_doubt.set()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """The block waits for an answer. One that is cancelled leaves the doubt standing."""
        self._waiting += 1
        self.doubt()
        try:
            yield
        finally:
            self._waiting -= 1
        self._reassure()

    async def watch(self, client: "httpx.AsyncClient") -> None:
        """Ask whenever an answer is slow in coming. Ends only by raising HungError."""
        import httpx

        while await self._in_doubt.wait():
            await asyncio.sleep(_PATIENCE_SECONDS)
            if not self._in_doubt.is_set():
                continue
            # Any other failure ends the stream of events too, and is reported from there.
            with suppress(httpx.HTTPError):
                try:
                    await client.get("/health", timeout=HEALTH_SECONDS)
                except httpx.TimeoutException as error:
                    raise HungError from error
            self._reassure()

    def _reassure(self) -> None:
        if not self._waiting:
            self._in_doubt.clear()


def kill_server(url: str) -> None:
    """End this machine's server with its engine, unless another has taken its place."""
    import psutil  # not needed for the first diagnostics

    from burnish.registry.server_file import running_server

    address = running_server()
    if address and address.url == url:
        with suppress(psutil.Error):
            server = psutil.Process(address.pid)
            for process in (server, *server.children(recursive=True)):
                process.kill()
