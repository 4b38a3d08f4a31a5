"""A real `burnish serve` process, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

BURNISH = (sys.executable, "-m", "burnish")


def until(condition, seconds=120):
    """Wait for a condition to hold, and give its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def stop_server(home):
    """End a server that an editor started in this home folder."""
    with suppress(OSError, ValueError, KeyError, TypeError, psutil.Error):
        process = psutil.Process(json.loads((home / "server.json").read_text())["pid"])
        if "serve" in process.cmdline() and process.environ()["BURNISH_HOME"] == str(home):
            process.terminate()
            process.wait(10)


def engine_of(pid):
    """The process in which a command runs llama.cpp, or None."""
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if "burnish_server.inference.child" in child.cmdline():
                return child
    return None


class Served:
    """`http` is a client that carries the token."""

    def __init__(self, process, home, log):
        self.process, self._log = process, log
        address = until(lambda: self._address(home))
        self.url, self.token = address["url"], address["token"]
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def _address(self, home):
        assert self.process.poll() is None, self.log
        with suppress(OSError, ValueError):
            address = json.loads((home / "server.json").read_text())
            return address["pid"] == self.process.pid and address
        return None

    @property
    def log(self):
        return os.pread(self._log.fileno(), 10**6, 0).decode()

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log
            with suppress(httpx.TransportError):
                return self.http.get("/health").status_code == 200

        until(ready)

    def status(self):
        return self.http.get("/burnish/status").json()

    def post(self, route, **body):
        response = self.http.post(route, json=body)
        assert response.status_code < 300, response.text
        return response.json()

    def suggest(self, source, **fields):
        """The answer for a source with ¦ at the cursor."""
        prefix, suffix = source.split("¦")
        return self.post("/burnish/suggest", path="a.py", prefix=prefix, suffix=suffix, **fields)


@contextmanager
def serving(home, model, *flags, ready=True, env=None):
    """`model` is a name, a path, a `Model`, or None for the stored choice."""
    name = (
        "" if model is None else str(model if isinstance(model, os.PathLike | str) else model.name)
    )
    env = os.environ | {"BURNISH_HOME": str(home), "BURNISH_MODEL": name} | (env or {})
    with tempfile.TemporaryFile() as log:
        command = [*BURNISH, "serve", "--port", "0", *map(str, flags)]
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        try:
            served = Served(process, home, log)
            with served.http:
                if ready:
                    served.wait_until_ready()
                yield served
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()
