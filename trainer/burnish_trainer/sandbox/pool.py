"""A few warm workers that share a batch of programs."""

import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, LifoQueue
from typing import Self

from burnish.system.resources import usable_cores
from burnish_trainer.sandbox.job import Limits, Program, ProgramResult, SandboxUnavailable
from burnish_trainer.sandbox.worker import SandboxProcess

_MAX_WORKERS = 8
_DEFAULT_LIMITS = Limits()
# If this fails, honest programs would fail too, and be blamed for it.
_TRIAL = Program(
    "import subprocess, threading",
    "open('trial', 'w').close()\nthreading.Thread().start()\nsubprocess.run(['true'], check=True)",
)


class Sandbox:
    """Judges programs. Get one from `open_sandbox`, and keep it for the whole run."""

    def __init__(self, limits: Limits, workers: int) -> None:
        self._limits = limits
        self._idle: LifoQueue[SandboxProcess] = LifoQueue()
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="sandbox")

    def run(self, programs: Sequence[Program]) -> list[ProgramResult]:
        """Return each program's outcome, in order. Equal programs are run once."""
        distinct = list(dict.fromkeys(programs))
        outcomes = dict(zip(distinct, self._threads.map(self._judge, distinct), strict=True))
        return [outcomes[program] for program in programs]

    def _judge(self, program: Program) -> ProgramResult:
        try:
            worker = self._take_worker()
        except (OSError, subprocess.SubprocessError, SandboxUnavailable) as error:
            return ProgramResult(None, str(error))
        outcome = worker.run(program)
        if worker.usable:
            self._idle.put(worker)
        else:
            worker.close()
        return outcome

    def _take_worker(self) -> SandboxProcess:
        try:
            return self._idle.get_nowait()
        except Empty:
            return SandboxProcess(self._limits)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_sandbox(limits: Limits = _DEFAULT_LIMITS, workers: int | None = None) -> Sandbox:
    """Return a sandbox that was seen to work, or raise `SandboxUnavailable` with the reason."""
    sandbox = Sandbox(limits, workers or min(_MAX_WORKERS, usable_cores()))
    [trial] = sandbox.run([_TRIAL])
    if trial.passed:
        return sandbox
    sandbox.close()
    raise SandboxUnavailable(
        f"Generated code cannot be run safely here: {trial.detail}. "
        "See 'The sandbox' in docs/problems.md."
    )
