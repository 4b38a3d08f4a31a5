"""Warm analyzer processes.

Starting ruff costs twenty times what it takes to check a snippet, and ty far more, so both are kept
running. They answer over their `server` protocol, which is a private transport here: one document
is replaced whole and its diagnostics are read back. A process ends when its input closes, so none
outlives this one, however that ends.
"""

import atexit
import json
import math
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from burnish.quality.syntax.budget import TooCostlyError, seconds_for
from burnish.quality.syntax.parsing import AnalyzerError, NotJudgedError
from burnish.reading import MEGABYTE

Diagnostic = dict[str, Any]

WORKSPACE = Path(__file__).with_name("workspace")
TIME_LIMIT = 60.0
# Parsed, an answer takes several times the room.
MAX_ANSWER = 32 * MEGABYTE
_SECONDS_BETWEEN_LOOKS = 0.05
# ty keeps something of every text that it has seen, so a process is replaced after this much.
_LIFETIME_CHARACTERS = 1_500_000
_REQUEST_CHARACTERS = 500
# Neither gives back the memory that one text of this size takes.
HUGE_CHARACTERS = 400_000
# A tool that fails to come up is tried again at once so often, then after pauses that double.
_QUICK_RETRIES = 2
MAX_BACK_OFF = 60.0
_WEAK_SAMPLE = "import os\n1()\n"


@dataclass(frozen=True)
class Tool:
    """How to start an analyzer, and how many copies may run at once, and the bytes for each."""

    name: str
    find_program: Callable[[], str]
    options: Callable[[], dict[str, Any]]
    copies: int
    max_memory: int = 500 * MEGABYTE


class _Process:
    """One running analyzer, used by one thread at a time."""

    def __init__(self, tool: Tool) -> None:
        # With no inherited variables, no user setting or virtual environment can be found.
        environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        environment |= {
            "RAYON_NUM_THREADS": "1",
            "TY_MAX_PARALLELISM": "1",
            "RUFF_NO_CACHE": "true",
        }
        self.child = subprocess.Popen(
            [tool.find_program(), "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=WORKSPACE,
            env=environment,
            start_new_session=True,
            # On Windows, a parent without a console would have a window opened for each child.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.characters = 0
        self.timed_out = False
        self.too_costly: TooCostlyError | None = None
        self._tool = tool
        self._serial = 0
        self._documents: set[str] = set()
        self._deadline = math.inf
        self._seconds_allowed = math.inf
        self._busy = threading.Event()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name=f"{tool.name} watch", daemon=True).start()

    def ask(self, text: str, suffix: str) -> None:
        """Send a text. The analyzer works on it until `answer` is called."""
        self._seconds_allowed = seconds_for(text)
        self._start_clock()
        is_huge = len(text) > HUGE_CHARACTERS
        self.characters += _LIFETIME_CHARACTERS if is_huge else len(text) + _REQUEST_CHARACTERS
        self._serial += 1
        uri = (WORKSPACE / f"scored_source{suffix}").as_uri()
        document = {"uri": uri, "version": self._serial}
        if uri in self._documents:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            update = {"method": "textDocument/didChange", "params": change}
        else:
            opened = {"textDocument": {**document, "languageId": "python", "text": text}}
            update = {"method": "textDocument/didOpen", "params": opened}
            self._documents.add(uri)
        pull = {"method": "textDocument/diagnostic", "params": {"textDocument": {"uri": uri}}}
        self._write(update, {"id": self._serial, **pull})
        self._deadline = math.inf  # until it is waited for

    def answer(self) -> list[Diagnostic]:
        """The diagnostics of the last text."""
        self._start_clock()
        items: list[Diagnostic] = self._read()["items"]
        self._busy.clear()
        return items

    def close(self) -> None:
        """End the process and wait for it."""
        self._closed.set()
        self._busy.set()
        self.child.kill()
        # Leaving the block closes the pipes, which fails if a write to the dead process is pending.
        with suppress(OSError), self.child:
            self.child.wait()

    def initialize(self) -> None:
        """Give the analyzer its settings, and see that it works."""
        self._start_clock()
        self._serial += 1
        parameters = {
            "processId": os.getpid(),
            "workspaceFolders": [{"uri": WORKSPACE.as_uri(), "name": "burnish"}],
            "capabilities": {
                "general": {"positionEncodings": ["utf-32"]},
                "textDocument": {"diagnostic": {}},
            },
            "initializationOptions": self._tool.options(),
        }
        self._write({"id": self._serial, "method": "initialize", "params": parameters})
        self._read()
        self._write({"method": "initialized", "params": {}})
        # A tool that has decided to skip the document answers just as it does for clean code.
        self.ask(_WEAK_SAMPLE, ".py")
        if not self.answer():
            raise ValueError("it finds nothing in a sample that is known to be weak")

    def _write(self, *messages: dict[str, Any]) -> None:
        assert self.child.stdin
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            self.child.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.child.stdin.flush()

    def _read(self) -> Any:
        assert self.child.stdout
        while header := self.child.stdout.readline():
            self.child.stdout.readline()
            if (size := int(header.partition(b":")[2])) > MAX_ANSWER:
                self._stop("memory")
                break
            message = json.loads(self.child.stdout.read(size))
            if message.get("method") == "window/showMessage" and message["params"]["type"] == 1:
                # It would go on with its default settings, and call a weak file clean.
                raise ValueError(message["params"]["message"])
            if "error" in message:
                raise ValueError(message["error"]["message"])
            if "result" in message and message["id"] == self._serial:
                return message["result"]
        raise BrokenPipeError("it stopped")

    def _start_clock(self) -> None:
        self._deadline = time.monotonic() + TIME_LIMIT
        self._busy.set()

    def _stop(self, resource: str) -> None:
        self.too_costly = TooCostlyError(f"the analyzer {self._tool.name}", resource)
        self.child.kill()

    def _watch(self) -> None:
        watched, seconds_before = 0, 0.0
        while self._busy.wait() and not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            serial = self._serial
            if not self._busy.is_set():
                continue
            if time.monotonic() > self._deadline:
                self.timed_out = True
                self.child.kill()
            seconds, memory = _use_of(self.child.pid)
            if serial != watched:
                watched, seconds_before = serial, seconds
            if memory > self._tool.max_memory:
                self._stop("memory")
            elif seconds - seconds_before > self._seconds_allowed:
                self._stop("time")
            elif memory > self._tool.max_memory / 2:  # the next text must not pay for this one
                self.characters = _LIFETIME_CHARACTERS


def _use_of(pid: int) -> tuple[float, int]:
    """A process's seconds of processor time, and its bytes of memory."""
    import psutil  # Most texts are answered before the first look.

    try:
        process = psutil.Process(pid)
        return sum(process.cpu_times()[:2]), process.memory_info().rss
    except psutil.Error:
        return 0.0, 0


class _Pool:
    """The processes of one tool."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.idle: list[_Process] = []
        self.places = threading.BoundedSemaphore(tool.copies)
        self._failed_starts = 0
        self._not_before = 0.0
        self._cause = ""

    def take(self) -> _Process | None:
        try:
            return self.idle.pop()
        except IndexError:
            return None

    def start(self) -> _Process:
        if time.monotonic() < self._not_before:
            raise ValueError(self._cause)
        try:
            with ExitStack() as unless_it_works:
                process = _Process(self.tool)
                unless_it_works.callback(process.close)
                process.initialize()
                unless_it_works.pop_all()
        except (OSError, ValueError) as error:
            self._failed_starts, self._cause = self._failed_starts + 1, str(error)
            if (doublings := self._failed_starts - _QUICK_RETRIES - 1) >= 0:
                self._not_before = time.monotonic() + min(MAX_BACK_OFF, 2**doublings)
            raise
        self._failed_starts = 0
        return process

    def close(self) -> None:
        while process := self.take():
            process.close()


class _Job:
    """A text that a process is working on."""

    def __init__(self, pool: _Pool, text: str, suffix: str) -> None:
        self.process = pool.take()
        self.answered = False
        self._pool = pool
        self._request = (text, suffix)
        if self.process:
            # A process that died while idle shows in `result`, which starts another.
            with suppress(OSError):
                self.process.ask(text, suffix)

    def result(self) -> list[Diagnostic]:
        if self.process:
            try:
                return self._answer(self.process)
            except (OSError, ValueError) as error:
                if self.process.timed_out or self.process.too_costly:
                    raise self._failure(error) from error
                self.process.close()
        try:
            self.process = self._pool.start()
            self.process.ask(*self._request)
            return self._answer(self.process)
        except (OSError, ValueError) as error:
            raise self._failure(error) from error

    def _answer(self, process: _Process) -> list[Diagnostic]:
        diagnostics = process.answer()
        self.answered = True
        return diagnostics

    def _failure(self, error: Exception) -> NotJudgedError:
        if self.process and self.process.too_costly:
            return self.process.too_costly
        late = self.process and self.process.timed_out
        cause = f"no answer in {TIME_LIMIT:g} s" if late else str(error).partition("\n")[0]
        return AnalyzerError(
            f"the analyzer {self._pool.tool.name} failed ({cause}). It is started again by itself. "
            "If every file fails, run `burnish doctor`."
        )


# By process id as well, because a forked child must not share its parent's pipes.
_pools: dict[tuple[int, str], _Pool] = {}


@contextmanager
def working(tool: Tool, text: str, suffix: str = ".py") -> Iterator[Callable[[], list[Diagnostic]]]:
    """Have a tool work on a text while the block runs. Gives the call that waits for its result.

    That call raises AnalyzerError if the tool fails.
    """
    key = (os.getpid(), tool.name)
    if key not in _pools:
        atexit.unregister(stop_analyzers)
        atexit.register(stop_analyzers)
    pool = _pools.get(key) or _pools.setdefault(key, _Pool(tool))
    with pool.places:
        job = _Job(pool, text, suffix)
        try:
            yield job.result
        finally:
            if job.process and job.answered and job.process.characters < _LIFETIME_CHARACTERS:
                pool.idle.append(job.process)
            elif job.process:
                job.process.close()


def stop_analyzers() -> None:
    """End the idle analyzer processes. They start again when they are next needed."""
    for (owner, _), pool in list(_pools.items()):
        if owner == os.getpid():
            pool.close()
