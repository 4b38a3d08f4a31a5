"""When a module is analysed: at once after an edit, and in full after a pause."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from burnish_lsp.scores.view import View

T = TypeVar("T")

# A full analysis slows the keys typed during it, so a costly one waits for a longer pause.
MIN_PAUSE = 0.3
MAX_PAUSE = 1.5
PAUSE_PER_SECOND_OF_WORK = 2


class Lane:
    """One thread, which modules take in turn. A job is made only when its turn has come."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._turn = asyncio.Lock()

    async def run(self, make_job: Callable[[], Callable[[], T]]) -> T:
        """Wait for the thread, then make a job of the newest text and run it there."""
        async with self._turn:
            return await asyncio.wrap_future(self._thread.submit(make_job()))

    def after_jobs(self, action: Callable[[], None]) -> None:
        """Run something on the thread once its current job is over."""
        self._thread.submit(action)

    def close(self) -> None:
        """Wait for the thread to finish."""
        self._thread.shutdown()


class VersionTracker:
    """Merges the edits of one module, and lets through only views of its newest version."""

    def __init__(
        self,
        lanes: tuple[Lane, Lane],
        make_job: Callable[[bool], Callable[[], View]],
        deliver: Callable[[View], None],
    ) -> None:
        self._quick_lane, self._slow_lane = lanes
        self._make_job = make_job
        self._deliver = deliver
        self.view: View | None = None
        self._outdated = False
        self._closed = False
        self._pause = MIN_PAUSE
        self._news = asyncio.Event()
        self._hurried = asyncio.Event()
        self._quick: asyncio.Task[None] | None = None
        self._slow: asyncio.Task[None] | None = None

    def touch(self) -> None:
        """The text, or something else that the view depends on, has changed."""
        if self._closed:
            return
        self.view = None
        self._outdated = True
        self._hurried.clear()
        if self._slow:
            self._slow.cancel()
        if self._quick is None or self._quick.done():
            self._quick = asyncio.create_task(self._catch_up())

    def hurry(self) -> None:
        """Settle this version without a pause."""
        self._hurried.set()

    async def current(self, *, settled: bool = False) -> View | None:
        """Wait for a view of the newest version. None if the module is closed first."""
        while not self._closed:
            if self.view and (self.view.settled or not settled):
                return self.view
            self._news.clear()
            await self._news.wait()
        return None

    def close(self) -> None:
        """Deliver nothing more."""
        self._closed = True
        self._news.set()
        for task in (self._quick, self._slow):
            if task:
                task.cancel()

    async def _catch_up(self) -> None:
        view = await self._quick_lane.run(self._quick_job)
        while self._outdated:
            view = await self._quick_lane.run(self._quick_job)
        self._slow = asyncio.create_task(self._settle())
        self._show(view)

    def _quick_job(self) -> Callable[[], View]:
        self._outdated = False
        return self._make_job(False)

    async def _settle(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._pause):
                await self._hurried.wait()
        self._show(await self._slow_lane.run(lambda: partial(self._timed, self._make_job(True))))

    def _timed(self, job: Callable[[], View]) -> View:
        started = time.thread_time()
        view = job()
        wanted = PAUSE_PER_SECOND_OF_WORK * (time.thread_time() - started)
        self._pause = min(max(wanted, MIN_PAUSE), MAX_PAUSE)
        return view

    def _show(self, view: View) -> None:
        self.view = view
        self._news.set()
        self._deliver(view)
