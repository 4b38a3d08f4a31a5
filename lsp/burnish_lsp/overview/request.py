"""Answers the request from a child process, which takes neither the GIL nor memory from here."""

import asyncio
import json
import os
import sys
from contextlib import suppress
from typing import Any

from pygls.exceptions import JsonRpcInternalError

from burnish_lsp.server import BurnishServer

OVERVIEW = "burnish/overview"
# -P keeps the working folder, which is the user's project, off the module search path.
_COLLECT = (sys.executable, "-P", "-m", "burnish_lsp.overview.collect")


class Overview:
    """One child at a time. Requests that come while it runs share the next one."""

    def __init__(self, server: BurnishServer) -> None:
        self._server = server
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[Any] | None = None
        server.on(OVERVIEW, self._overview)

    async def _overview(self, _params: object) -> Any:
        self._next = self._next or asyncio.create_task(self._collect())
        return await asyncio.shield(self._next)

    async def _collect(self) -> Any:
        async with self._turn:
            self._next = None
            roots = map(str, self._server.roots)
            # The editor's setting decides which model's shipped adapter is listed.
            model = self._server.settings.model.strip()
            environment = os.environ | ({"BURNISH_MODEL": model} if model else {})
            child = await asyncio.create_subprocess_exec(
                *_COLLECT, *roots, stdout=asyncio.subprocess.PIPE, env=environment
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
