"""The server process from start to end: one for each home folder."""

import asyncio
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass

import uvicorn
from filelock import FileLock, Timeout

from burnish.errors import BurnishError
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import AUTO, choice_file, current_model, requested_model
from burnish.registry.server_file import (
    ServerAddress,
    announce_server,
    is_withdrawn,
    server_file,
    server_token,
)
from burnish.system.home import home_folder
from burnish_server.models.choice import offer_first_choice
from burnish_server.models.progress import tell_terminal
from burnish_server.service.access import Access, is_loopback
from burnish_server.service.app import make_app
from burnish_server.service.host import HostOptions, ModelHost
from burnish_server.service.presence import Presence
from burnish_server.service.watch import watching
from burnish_server.suggest.guard import warm_up

DEFAULT_PORT = 8712


@dataclass(frozen=True)
class ServeOptions:
    """With `linger`, the server exits that many seconds after its last client has gone."""

    host: str
    port: int | None
    allowed_hosts: tuple[str, ...]
    linger: float | None
    model: str | None
    hosting: HostOptions


class AlreadyRunning(Exception):
    """Another server holds this home folder."""


class _Server(uvicorn.Server):
    """Uvicorn, less its ten wake-ups a second and its habit of dying by the signal that it got."""

    def __init__(self, config: uvicorn.Config, ending: asyncio.Event) -> None:
        super().__init__(config)
        self._ending = ending

    async def main_loop(self) -> None:
        await self._ending.wait()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._ending.set))
        yield


def serve(options: ServeOptions) -> None:
    """Serve until stopped. It listens first, so that clients can watch the model arrive."""
    lock = FileLock(home_folder() / "server.lock", mode=0o600)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise AlreadyRunning from None
    address_file = server_file()
    try:
        with _listen(options.host, options.port) as listener:
            asyncio.run(_serve(options, listener))
    finally:
        address_file.unlink(missing_ok=True)
        lock.release()


async def _serve(options: ServeOptions, listener: socket.socket) -> None:
    ending = asyncio.Event()
    host, token, url = ModelHost(options.hosting), server_token(), _url(listener)
    access = Access(
        token, is_loopback(listener.getsockname()[0]), (options.host, *options.allowed_hosts)
    )
    config = uvicorn.Config(
        make_app(host, access, Presence(options.linger, ending)),
        log_level="critical",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
        timeout_keep_alive=300,
    )
    address = ServerAddress(os.getpid(), url, token)
    announce_server(address)
    followed = {
        server_file(): _address_follower(address, ending),
        Registry().history_file: host.follow_registry,
        choice_file(): _choice_follower(host),
    }
    crashes = _end_on_crash(host, ending)
    with watching(followed), closing(host.worker):
        host.worker.submit(warm_up)
        first_load = asyncio.create_task(_load_first_model(host, options.model, url, ending))
        await _Server(config, ending).serve([listener])
        if not first_load.cancel():
            first_load.result()
    if crashes:
        raise crashes[0]


def _end_on_crash(host: ModelHost, ending: asyncio.Event) -> list[BurnishError]:
    """Gives the list in which such a crash will be found."""
    loop = asyncio.get_running_loop()
    crashes: list[BurnishError] = []

    def end(error: BurnishError) -> None:
        crashes.append(error)
        loop.call_soon_threadsafe(ending.set)

    host.on_crash = end
    return crashes


async def _load_first_model(
    host: ModelHost, name: str | None, url: str, ending: asyncio.Event
) -> None:
    try:
        await asyncio.wrap_future(host.start_changing_model(name))
    except Exception as error:
        host.board.update(state="failed", detail=str(error))
        ending.set()
        raise
    tell_terminal(f"Serving {host.board.status.model} at {url}, {host.board.status.device}.")
    if requested_model(name) == AUTO:
        threading.Thread(target=offer_first_choice, args=(host.board,), daemon=True).start()


def _address_follower(address: ServerAddress, ending: asyncio.Event) -> Callable[[], None]:
    """A server that nobody can find must end, as its lock keeps any other from starting."""
    path, loop = server_file(), asyncio.get_running_loop()

    def end() -> None:
        if not ending.is_set():
            tell_terminal(f"Stopping, because {path} was deleted or overwritten.")
            ending.set()

    def follow() -> None:
        if is_withdrawn(address, path):
            loop.call_soon_threadsafe(end)

    return follow


def _choice_follower(host: ModelHost) -> Callable[[], None]:
    """What to do when `burnish models use` has stored a choice."""
    last = (requested_model(), current_model())

    def report(change: Future[None]) -> None:
        if error := change.exception():
            host.board.notice(f"Still serving {host.board.status.model}: {error}")

    def follow() -> None:
        nonlocal last
        before, last = last, (requested_model(), current_model())
        # During the first load, `auto` stores what it came to. That is no change by the user.
        if last != before and last[1] and (host.model or last[0] != before[0]):
            host.start_changing_model(None).add_done_callback(report)

    return follow


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, DEFAULT_PORT if port is None else port), family=family
        )
    except (OSError, TypeError) as error:
        if port is None:
            return _listen(host, 0)
        raise BurnishError(
            f"cannot listen on {host}, port {port}: {error}. "
            "Give another --host or --port; port 0 picks a free one."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    if listener.family == socket.AF_INET6:
        return f"http://[{address if address.strip(':') else '::1'}]:{port}"
    return f"http://{address if address.strip('0.') else '127.0.0.1'}:{port}"
