"""Answers the request from a child process, which takes neither the GIL nor memory from here."""

import asyncio
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pygls.exceptions import JsonRpcInternalError, JsonRpcInvalidParams

from burnish_lsp.transport.server import BurnishServer

OVERVIEW = "burnish/overview"
_PARTS = ("all", "workspace", "learning", "trend")
# -P keeps the working folder, which is the user's project, off the module search path.
_COLLECT = (sys.executable, "-P", "-m", "burnish_lsp.overview.collect")


class Overview:
    """One child at a time. Requests for a part that come while it runs share the next one."""

    def __init__(self, server: BurnishServer, on_request: Callable[[], None]) -> None:
        self._server = server
        self._on_request = on_request
        self._turns = {part: asyncio.Lock() for part in _PARTS}
        self._next: dict[str, asyncio.Task[Any]] = {}
        server.on(OVERVIEW, self._overview)

    async def _overview(self, params: object) -> Any:
        part = getattr(params, "part", None) or "all"
        if part not in _PARTS:
            raise JsonRpcInvalidParams("part is workspace, learning or trend, or is left out.")
        self._on_request()
        if part not in self._next:
            self._next[part] = asyncio.create_task(self._collect(part))
        return await asyncio.shield(self._next[part])

    async def _collect(self, part: str) -> Any:
        async with self._turns[part]:
            del self._next[part]
            roots = map(str, self._server.roots)
            # The adapters that count are those of the model that is served, or is to be.
            model = self._server.served_model or self._server.settings.model.strip()
            environment = os.environ | ({"BURNISH_MODEL": model} if model else {})
            child = await asyncio.create_subprocess_exec(
                *_COLLECT, part, *roots, stdout=asyncio.subprocess.PIPE, env=environment
            )
            try:
                output, _ = await child.communicate()
            except asyncio.CancelledError:
                _end_with_children(child.pid)
                await child.wait()
                raise
        if child.returncode:
            raise JsonRpcInternalError("the overview failed. Burnish's log has the cause.")
        return json.loads(output)


def _end_with_children(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()
