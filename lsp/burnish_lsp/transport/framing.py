"""LSP's base protocol: the bodies of the messages in a stream.

pygls's own reader takes one spelling of `Content-Length`, and holds a body of any size.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress

from burnish.reading import MEGABYTE

MAX_MESSAGE = 128 * MEGABYTE
# Not tied to the line's start, so that the header is found again after a body of the wrong length.
_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,18})\s*$", re.IGNORECASE)


async def bodies(reader: asyncio.StreamReader) -> AsyncIterator[bytes | None]:
    """Each body until the stream ends. One over the limit is passed over, and given as None."""
    with suppress(asyncio.IncompleteReadError):
        while True:
            length = await _headers(reader)
            # Lets the last request's handler start, and so see the text that it was asked about.
            await asyncio.sleep(0)
            if length <= MAX_MESSAGE:
                yield await reader.readexactly(length)
                continue
            yield None
            for left in range(length, 0, -MEGABYTE):
                await reader.readexactly(min(left, MEGABYTE))


async def _headers(reader: asyncio.StreamReader) -> int:
    """Read up to the next body, and return its length."""
    length = None
    while True:
        try:
            line = await reader.readuntil(b"\n")
        except asyncio.LimitOverrunError as overrun:
            await reader.readexactly(overrun.consumed)  # No header is this long.
            continue
        if match := _LENGTH.search(line):
            length = int(match[1])
        elif length is not None and not line.strip():
            return length
