"""One confined interpreter, seen from outside."""

import json
import selectors
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import IO, cast

import psutil

from burnish_trainer.sandbox.confinement import confine
from burnish_trainer.sandbox.job import Limits, Program, ProgramResult

# Time for the interpreter to start and to clear up, on a machine that is busy training.
_GRACE_SECONDS = 30
_EXIT_SECONDS = 1


class SandboxProcess:
    """Runs one program at a time. Once `usable` is false it must be closed."""

    def __init__(self, limits: Limits) -> None:
        self.usable = True
        self._patience = limits.wall_seconds + _GRACE_SECONDS
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="burnish-sandbox-"))
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            self._process = _start(limits, Path(folder), self._errors)
            self._resources = stack.pop_all()
        self._jobs = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)

    def run(self, program: Program) -> ProgramResult:
        self.usable = False
        try:
            self._jobs.write(json.dumps(asdict(program)).encode() + b"\n")
            self._jobs.flush()
            reply = json.loads(self._read_reply())
        except (OSError, ValueError) as error:
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            return ProgramResult(None, f"the sandbox stopped: {said or error}")
        self.usable = reply["reusable"]
        return ProgramResult(reply["passed"], reply["detail"])

    def _read_reply(self) -> bytes:
        with selectors.DefaultSelector() as selector:
            selector.register(self._replies, selectors.EVENT_READ)
            if not selector.select(self._patience):
                raise TimeoutError(f"no answer in {self._patience:.0f} s")
        line = self._replies.readline()
        if not line:
            raise ConnectionError("it exited without an answer")
        return line

    def close(self) -> None:
        # The interpreter ends with its input, so it does not outlive a killed trainer either.
        with suppress(BrokenPipeError):
            self._jobs.close()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._kill()
        self._replies.close()
        self._resources.close()

    def _kill(self) -> None:
        for child in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self._process.kill()
        self._process.wait()


def _start(limits: Limits, folder: Path, errors: IO[bytes]) -> "subprocess.Popen[bytes]":
    confinement = confine(limits, folder)
    settings = asdict(limits) | {
        "scratch": confinement.scratch,
        "user": confinement.user,
        "other_processes": confinement.other_processes,
    }
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": confinement.scratch[0],
        "TMPDIR": confinement.scratch[0],
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        # Each further arena reserves 64 MB of the memory limit for one thread.
        "MALLOC_ARENA_MAX": "1",
    }
    source = files("burnish_trainer.sandbox").joinpath("inside.py").read_text("utf-8")
    return subprocess.Popen(
        [*confinement.command, "-B", "-P", "-S", "-c", source, json.dumps(settings)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        cwd=folder,
        env=environment,
        # Ctrl-C is for the trainer, which may want to finish its step.
        start_new_session=True,
    )
