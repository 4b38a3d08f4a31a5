"""Runs a function over batches of files, in several processes.

`multiprocessing` is not used: it starts Python with the working folder on the import path, where
the project being scored may have a `signal.py` or a `random.py` of its own.
"""

import os
import pickle
import pkgutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import burnish
from burnish.errors import BurnishError
from burnish.project.warm import collecting_seldom
from burnish.system.resources import free_memory, usable_cores

Batch = TypeVar("Batch")

_GRACE_SECONDS = 5
# A worker with its ruff and its ty.
_WORKER_BYTES = 190_000_000


def default_workers() -> int:
    """One for each core, as far as memory allows."""
    return max(1, min(usable_cores(), free_memory() // _WORKER_BYTES))


def map_batches(
    function: str,
    batches: Iterable[tuple[Batch, Sequence[object]]],
    jobs: int,
    shared: Sequence[object] = (),
) -> Iterator[tuple[Batch, list[Any]]]:
    """Each batch's label with `function(items, *shared)`, in the order that they finish.

    `function` is named as `module:name`, so that only the workers import it. An item that makes
    it fail or die has a BurnishError in place of its result. Batches are drawn as needed.
    """
    pool = _Workers(function, shared)
    running: dict[Future[list[Any]], Batch] = {}
    with ThreadPoolExecutor(jobs) as threads:
        try:
            for label, items in batches:
                running[threads.submit(pool.run, items)] = label
                yield from _finished(running, leave=jobs)
            yield from _finished(running, leave=0)
        finally:
            pool.close(at_once=bool(running))


def _finished(
    running: dict[Future[list[Any]], Batch], leave: int
) -> Iterator[tuple[Batch, list[Any]]]:
    """Take batches out of `running` as they end, until at most `leave` are left."""
    while len(running) > leave:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


class _Workers:
    """A worker process for each thread that calls `run`."""

    def __init__(self, function: str, shared: Sequence[object]) -> None:
        self._function = function
        self._shared = shared
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run(self, items: Sequence[object]) -> list[Any]:
        answer = self._ask(items)
        if isinstance(answer, list):
            return answer
        if len(items) > 1:
            return [result for item in items for result in self.run([item])]
        return [BurnishError(f"the analysis failed: {answer}. Try again; if it recurs, report it.")]

    def close(self, *, at_once: bool) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers.values())
        for worker in workers:
            if at_once:
                worker.kill()
                worker.wait()
            else:
                _finish(worker)

    def _ask(self, items: Sequence[object]) -> object:
        known = self._workers.get(threading.get_ident())
        worker = self._worker()
        try:
            if worker.stdin and worker.stdout:
                if worker is not known:
                    _send(worker.stdin, self._shared)
                _send(worker.stdin, items)
                return _receive(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _finish(worker)
        return f"its process ended with status {worker.returncode}"

    def _worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise InterruptedError
            worker = self._workers.get(threading.get_ident())
            if worker is None or worker.returncode is not None:
                worker = start_python(f"from {__name__} import serve; serve()", self._function)
                self._workers[threading.get_ident()] = worker
            return worker


def start_python(program: str, *arguments: str) -> subprocess.Popen[bytes]:
    """A process that can import Burnish, with pipes to and from it."""
    own_folder = str(Path(burnish.__file__).parent.parent)
    program = f"import sys; sys.path.append({own_folder!a}); {program}"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Ctrl-C goes to the parent alone, which ends its workers. The second is for Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _finish(worker: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, (worker.stdin, worker.stdout)):
        with suppress(OSError):
            pipe.close()
    try:
        worker.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()


@collecting_seldom()
def serve() -> None:
    """A worker's whole life. It ends when its parent closes the pipes, or dies."""
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        shared = _receive(sys.stdin.buffer)
        while True:
            _send(answers, _answer(sys.argv[1], _receive(sys.stdin.buffer), shared))


def _answer(function: str, items: object, shared: Any) -> object:
    try:
        return pkgutil.resolve_name(function)(items, *shared)
    except Exception as error:  # burnish: ignore[BLE001] One file's fault must not end the run.
        return repr(error)


def _send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> object:
    return pickle.load(pipe)  # burnish: ignore[S301] Both ends of the pipe are this program.
