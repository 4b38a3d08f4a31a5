"""The server's state, told to its terminal and to each editor that listens."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from burnish_server.models.progress import Stage, TerminalReporter

Event = dict[str, Any]
Listener = Callable[[Event], None]


@dataclass(frozen=True)
class ServerStatus:
    """`progress` is that of a download, from 0 to 1. `device` says where the model runs.

    `limits` says what suggestions lack with it, and `remote` whether code leaves this machine.
    `projects` has the adapter of each project that does not get `adapter`.
    """

    state: Literal["downloading", "loading", "ready", "failed"] = "loading"
    detail: str = ""
    progress: float | None = None
    model: str | None = None
    adapter: str | None = None
    projects: dict[str, str | None] = field(default_factory=dict)
    device: str | None = None
    limits: str = ""
    remote: bool = False


class StatusBoard:
    """A `Reporter` for any thread. A notice that no editor heard waits for the next one."""

    def __init__(self) -> None:
        self.status = ServerStatus()
        self._lock = threading.RLock()
        self._listeners: list[Listener] = []
        self._unheard: deque[Event] = deque(maxlen=4)
        self._terminal = TerminalReporter()

    def update(self, **changes: Any) -> None:
        """Change some fields of the status."""
        with self._lock:
            if (status := replace(self.status, **changes)) != self.status:
                self.status = status
                self._tell({"status": asdict(status)})

    def stage(self, stage: Stage, detail: str) -> None:
        self._terminal.stage(stage, detail)
        self.update(state=stage, detail=detail, progress=None)

    def advance(self, done: int, total: int) -> None:
        self._terminal.advance(done, total)
        self.update(progress=round(done / total, 2))

    def notice(self, text: str, offer: str = "") -> None:
        self._terminal.notice(text)
        with self._lock:
            event = {"notice": text, "offer": offer}
            if not self._listeners:
                self._unheard.append(event)
            self._tell(event)

    def listen(self, listener: Listener) -> None:
        """Send the present status and all later events to `listener`, which must not block."""
        with self._lock:
            self._listeners.append(listener)
            listener({"status": asdict(self.status)})
            while self._unheard:
                listener(self._unheard.popleft())

    def leave(self, listener: Listener) -> None:
        """Undo `listen`."""
        with self._lock:
            self._listeners.remove(listener)

    def _tell(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
