"""The one thread that touches the model. Requests go first; reading ahead fills the gaps."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from burnish_server.inference.engine import Cancelled

MAX_WAITING = 32

T = TypeVar("T")
_log = logging.getLogger(__name__)


class QueueFull(Exception):
    """More requests wait than could be answered in useful time."""


@dataclass(eq=False)
class Job(Generic[T]):
    """Work, and its result to come. A chore has a `name` and a time before which it waits."""

    work: Callable[[], T]
    name: str | None = None
    due: float = 0.0
    cancelled: bool = False
    result: Future[T] = field(default_factory=Future)


class Worker:
    """Sleeps, with no polling, until there is work."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._requests: deque[Job[Any]] = deque()
        self._chores: dict[str, Job[None]] = {}
        self._running: Job[Any] | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="model", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[], T], *, always: bool = False) -> Job[T]:
        """Queue a request. One that is `always` wanted is taken even by a full queue."""
        with self._changed:
            if len(self._requests) >= MAX_WAITING and not always:
                raise QueueFull
            job = Job(work)
            self._requests.append(job)
            self._changed.notify()
        return job

    def cancel(self, job: Job[Any]) -> None:
        """Drop a waiting request, or end a running one at its next batch."""
        with self._changed:
            job.cancelled = True
            if job in self._requests:
                self._requests.remove(job)

    def when_idle(self, name: str, work: Callable[[], None], delay: float = 0.0) -> None:
        """Do a chore in place of the last of that name. A request interrupts it for a while."""
        with self._changed:
            self.drop_chore(name)
            self._chores[name] = Job(work, name, time.monotonic() + delay)
            self._changed.notify()

    def drop_chore(self, name: str) -> None:
        """Forget a chore, whether it waits or runs."""
        with self._changed:
            if chore := self._chores.pop(name, None):
                chore.cancelled = True

    def should_stop(self) -> bool:
        """For the engine to ask between batches."""
        job = self._running
        if job is None:
            return False
        return self._closed or job.cancelled or bool(job.name and self._requests)

    def close(self) -> None:
        """End the running job, and then the thread."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(timeout=5)

    def _run(self) -> None:
        while job := self._next():
            self._running = job
            finished = self._attempt(job)
            with self._changed:
                self._running = None
                if finished and job.name and not job.cancelled:
                    del self._chores[job.name]

    def _attempt(self, job: Job[Any]) -> bool:
        if not job.name and not job.result.set_running_or_notify_cancel():
            return True
        try:
            job.result.set_result(job.work())
        except Exception as error:
            if not job.name:
                job.result.set_exception(error)
            elif isinstance(error, Cancelled):
                return False
            else:
                _log.warning("Could not %s: %s", job.name, error)
        return True

    def _next(self) -> Job[Any] | None:
        with self._changed:
            while not self._closed:
                if self._requests:
                    return self._requests.popleft()
                chore = min(self._chores.values(), key=lambda job: job.due, default=None)
                wait = None if chore is None else chore.due - time.monotonic()
                if wait is not None and wait <= 0:
                    return chore
                self._changed.wait(wait)
        return None
