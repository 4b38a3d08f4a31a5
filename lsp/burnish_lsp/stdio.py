"""The life of the process: read messages until the editor leaves, then put everything away."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

from burnish.system.log import log_to_stderr
from burnish_lsp.session import Session
from burnish_lsp.transport.framing import bodies
from burnish_lsp.transport.protocol import Protocol
from burnish_lsp.transport.streams import Streams

# While an analysis runs, each read and write of the event loop waits this long for the GIL.
SWITCH_SECONDS = 0.001
# A syntax tree is tens of thousands of objects. Python would look for cycles after every 700.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
CHUNK_BYTES = 1 << 16


def serve(streams: Streams) -> int:
    """Serve one editor, and return the exit status."""
    log_to_stderr("%(asctime)s %(name)s: %(message)s")
    # It warns of each late cancellation, and fast typing makes many.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 5, 5)
    return asyncio.run(_serve(streams))


async def _serve(streams: Streams) -> int:
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader()
    session = Session()
    session.server.protocol.set_writer(_Writer(streams.outgoing))
    reading = loop.create_task(_read(reader, session.server.protocol))
    session.server.on_exit = reading.cancel
    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: _from_outside(loop, reading))
    threading.Thread(target=_pump, args=(streams.incoming, loop, reader), daemon=True).start()
    try:
        with suppress(asyncio.CancelledError):
            await reading
    finally:
        session.close()
    return session.server.exit_status


async def _read(reader: asyncio.StreamReader, protocol: Protocol) -> None:
    async for body in bodies(reader):
        protocol.receive(body)


def _from_outside(loop: asyncio.AbstractEventLoop, reading: asyncio.Task[None]) -> None:
    if not loop.is_closed():
        loop.call_soon_threadsafe(reading.cancel)


def _pump(descriptor: int, loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    """A daemon thread reads, as a blocked read in pygls's own pool would keep the process alive."""
    with suppress(RuntimeError):  # the loop has closed
        with suppress(OSError):
            while chunk := os.read(descriptor, CHUNK_BYTES):
                loop.call_soon_threadsafe(reader.feed_data, chunk)
        loop.call_soon_threadsafe(reader.feed_eof)


class _Writer:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        # If the editor has gone, the end of input follows and ends the process in good order.
        with suppress(OSError):
            self._stream.write(data)
            self._stream.flush()

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()
