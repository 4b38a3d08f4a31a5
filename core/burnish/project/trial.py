"""Runs the user's tests on edited files, and puts the files back however this process ends.

A second process does the putting back, as a killed one cannot. It acts when its pipe closes.
"""

import glob
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import Self

import psutil

from burnish.errors import BurnishError
from burnish.project.workers import start_python
from burnish.system.files import rewrite

# An edit may make a test wait for ever.
MIN_SECONDS = 60
SLOWER_BY = 10
_LAST_LINES = 15
_ADVICE = {127: "The shell cannot find it: check its spelling and your PATH."}


class Trial:
    """Within `with`, files hold the last edits tried. After it, they are as they were."""

    def __init__(self, command: str) -> None:
        self.runs = 0
        self._command = command
        self._limit: float | None = None
        self._written: dict[Path, bytes] = {}
        self._keeper = start_python(f"from {__name__} import keep; keep()")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._keeper.communicate()

    def begin(self) -> None:
        """Raises BurnishError unless the tests pass as things stand."""
        started = time.monotonic()
        status, output = self._run()
        if status:
            last = "".join(f"\n  {line}" for line in output.splitlines()[-_LAST_LINES:])
            advice = _ADVICE.get(status, "Make it pass, or leave out the failing tests.")
            raise BurnishError(
                f"the command of --verify ends with status {status} before any edit, so nothing "
                f"was fixed. {advice}{last}"
            )
        self._limit = max(MIN_SECONDS, SLOWER_BY * (time.monotonic() - started))

    def passes(self, originals: Mapping[Path, bytes], edited: Mapping[Path, bytes]) -> bool:
        """Whether the tests pass with some files edited, and the others as they first were."""
        for path in {*edited, *self._written}:
            now, data = self._written.get(path, originals[path]), edited.get(path, originals[path])
            _require_unchanged(path, now)
            if data != now:
                self._tell([str(path), *(it.hex() for it in (originals[path], now, data))])
                write_code(path, data)
                self._written[path] = data
        status, _ = self._run()
        for path, data in self._written.items():
            _require_unchanged(path, data)
        return status == 0

    def _run(self) -> tuple[int, str]:
        self.runs += 1
        with (
            tempfile.TemporaryFile() as output,
            subprocess.Popen(  # burnish: ignore[shell-injection] The user wrote it for a shell.
                self._command,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ) as tests,
        ):
            self._tell(tests.pid)
            try:
                with suppress(subprocess.TimeoutExpired):
                    tests.wait(self._limit)
            finally:
                if tests.returncode is None:
                    _end(tests.pid)
                self._tell(0)
            output.seek(0)
            return tests.wait(), output.read().decode(errors="replace")

    def _tell(self, message: object) -> None:
        if pipe := self._keeper.stdin:
            pipe.write(f"{json.dumps(message)}\n".encode())
            pipe.flush()


def _require_unchanged(path: Path, data: bytes) -> None:
    if not path.is_file() or path.read_bytes() != data:
        raise BurnishError(
            f"{path} changed while the tests ran, so the run stopped. "
            "Try again, with a command that does not rewrite it."
        )


def write_code(path: Path, data: bytes) -> None:
    """Python trusts a compiled file while its source has the same size and the same second."""
    rewrite(path, data)
    for folder in {path.parent / "__pycache__", Path(cache_from_source(str(path))).parent}:
        for compiled in folder.glob(f"{glob.escape(path.stem)}.*.pyc"):
            with suppress(OSError):
                compiled.unlink()


def keep() -> None:
    """The second process. A file that someone else has changed since is left alone."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    files: dict[str, list[str]] = {}
    running = 0
    for message in (json.loads(line) for line in sys.stdin if line.endswith("\n")):
        if isinstance(message, int):
            running = message
        else:
            files[message[0]] = message[1:]
    if running:
        _end(running)
    for name, versions in files.items():
        original, *ours = map(bytes.fromhex, versions)
        try:
            _put_back(Path(name), original, ours)
        except OSError as error:
            print(f"burnish: {name} keeps an untested edit: {error.strerror}.", file=sys.stderr)


def _put_back(path: Path, original: bytes, ours: list[bytes]) -> None:
    if path.is_file() and path.read_bytes() in ours:
        write_code(path, original)
        return
    copy = Path(tempfile.mkdtemp(prefix="burnish-"), path.name)
    copy.write_bytes(original)
    print(f"burnish: {path} may keep an untested edit. Its old text is in {copy}.", file=sys.stderr)


def _end(pid: int) -> None:
    """The tests, with all that they started."""
    with suppress(psutil.Error, OSError):
        family = psutil.Process(pid).children(recursive=True)
        os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        for process in family:
            with suppress(psutil.Error):
                process.kill()
