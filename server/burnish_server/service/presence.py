"""Ending a server that an editor started, once nobody uses it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

_FIRST_CLIENT_SECONDS = 30.0


class Presence:
    """Each open request counts as a client. An editor holds its event stream open."""

    def __init__(self, linger: float | None, ending: asyncio.Event) -> None:
        self.ending = ending
        self._linger = linger
        self._clients = 0
        self._timer: asyncio.TimerHandle | None = None
        self._count_down(_FIRST_CLIENT_SECONDS)

    @contextmanager
    def client(self) -> Iterator[None]:
        """Keep the server alive for the length of the block."""
        self._clients += 1
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._clients -= 1
            if not self._clients:
                self._count_down(0)

    def _count_down(self, at_least: float) -> None:
        if self._linger is not None:
            delay = max(at_least, self._linger)
            self._timer = asyncio.get_running_loop().call_later(delay, self.ending.set)
