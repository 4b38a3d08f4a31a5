"""llama.cpp in a child process, so that its crash is an exception here."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any, cast

import psutil

from burnish.errors import BurnishError
from burnish_server.inference.crashes import Crash

if TYPE_CHECKING:
    from burnish_server.inference.native import Llama

# A process that uses no CPU time in two such spans, while it owes an answer, has hung.
STALL_SECONDS = 20.0

_DEFAULT_VARIABLES = {
    # By default a thread spins for milliseconds. Beside an editor that keeps the core from the
    # very thread that it waits for, and a token takes several times as long.
    "GOMP_SPINCOUNT": "1000",
    "GGML_NO_BACKTRACE": "1",
}
_HIDE_GPUS = {"CUDA_VISIBLE_DEVICES": "-1", "GGML_METAL_DEVICES": "0", "GGML_DISABLE_VULKAN": "1"}
_Answer = tuple[Any, str | None]


def engine_environment(*, gpu: bool = True) -> dict[str, str]:
    """The variables that llama.cpp runs with."""
    return _DEFAULT_VARIABLES | dict(os.environ) | ({} if gpu else _HIDE_GPUS)


class EngineProcess:
    """`llama` stands for the `Llama` in the child. Its methods raise `Crash` if the child dies."""

    def __init__(self, *, gpu: bool) -> None:
        self._child = _start(engine_environment(gpu=gpu) | {"OPENBLAS_NUM_THREADS": "1"})
        self._answers: SimpleQueue[_Answer | None] = SimpleQueue()
        self._last_lines: deque[bytes] = deque(maxlen=8)
        self._listener = _in_background(_keep_lines, self._child.stderr, self._last_lines)
        _in_background(_read_answers, self._child.stdout, self._answers)
        self.close = weakref.finalize(self, _end, self._child, os.getpid())
        self._pid = self._child.pid
        self._pid = self._receive()

    @property
    def llama(self) -> "Llama":
        """The child's `Llama`."""
        return cast("Llama", _Proxy(self))

    def call(self, name: str, *arguments: object) -> Any:
        """Call a method in the child."""
        with suppress(OSError):  # a dead child shows in the missing answer
            requests = cast(IO[bytes], self._child.stdin)
            requests.write(pickle.dumps((name, arguments)))
            requests.flush()
        return self._receive()

    def _receive(self) -> Any:
        try:
            answer = self._wait()
        except BaseException:
            # After Ctrl-C, the answer would be taken for that of the next call.
            self.close()
            raise
        if answer is None:
            status = self._child.wait()
            self._listener.join(timeout=1)
            self.close()
            raise Crash(status, b"".join(self._last_lines.copy()).decode(errors="replace"))
        result, error = answer
        if error is not None:
            raise BurnishError(error)
        return result

    def _wait(self) -> _Answer | None:
        last_used = None
        while True:
            with suppress(Empty):
                return self._answers.get(timeout=STALL_SECONDS)
            with suppress(psutil.Error):
                used = sum(psutil.Process(self._pid).cpu_times()[:2])
                if used == last_used:
                    raise Crash(None, "")
                last_used = used


class _Proxy:
    def __init__(self, process: EngineProcess) -> None:
        self._process = process

    def __getattr__(self, name: str) -> Any:
        return partial(self._process.call, name)


def _start(environment: dict[str, str]) -> subprocess.Popen[bytes]:
    """In a process group of its own, where Ctrl-C does not look like a crash."""
    apart: dict[str, Any] = {"process_group": 0}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    command, pipe = [sys.executable, "-P", "-m", "burnish_server.inference.child"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, **apart)


def _end(child: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:  # a fork's copy of the object
        return
    child.kill()
    with suppress(OSError):
        cast(IO[bytes], child.stdin).close()
    child.wait()


def _in_background(work: Any, *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="engine", daemon=True)
    thread.start()
    return thread


def _read_answers(stream: IO[bytes], answers: SimpleQueue[_Answer | None]) -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(stream))  # burnish: ignore[S301] Our own child wrote it.
    answers.put(None)


def _keep_lines(stream: IO[bytes], lines: deque[bytes]) -> None:
    with stream:
        for line in stream:
            lines.append(line)
