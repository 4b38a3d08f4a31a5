"""Long work that the editor shows, and that the user can cancel."""

import asyncio
import uuid
from collections.abc import Coroutine
from typing import Any, TypeVar

from lsprotocol import types

from burnish_lsp.transport.server import BurnishServer

T = TypeVar("T")


async def with_progress(
    server: BurnishServer, title: str, work: Coroutine[Any, Any, T]
) -> T | None:
    """None if the user cancelled it."""
    if not server.client_can("window.work_done_progress"):
        return await work
    progress, token = server.work_done_progress, uuid.uuid4().hex
    task = asyncio.create_task(work)
    try:
        await progress.create_async(token)
        progress.tokens[token].add_done_callback(lambda _: task.cancel())
        progress.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))
        await asyncio.wait([task])
    finally:
        task.cancel()
        progress.end(token, types.WorkDoneProgressEnd())
    return None if task.cancelled() else task.result()
