"""`llama-server` as a peer, set up as Burnish has set itself up on this machine."""

import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil

from burnish.registry.adapters import Registry
from burnish.registry.scope import NO_PROJECT
from burnish_server.inference.process import engine_environment
from tests.serving import until


@contextmanager
def llama_server(program, model, tuning):
    """Gives its process and URL. `tuning` is what `/burnish/status` reports."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = {
        "--model": model.gguf,
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": tuning["threads"],
        "--flash-attn": "on" if tuning["flash_attention"] else "off",
        "--ubatch-size": tuning["batch"],
        "--ctx-size": 4096,
        "--parallel": 1,
        # Lets it shift its cache when the window slides, as llama.vim advises.
        "--cache-reuse": 64,
    }
    if adapter := Registry().active_in(model.name, NO_PROJECT):
        flags["--lora"] = adapter.gguf
    command = [program, "--offline", *(str(part) for flag in flags.items() for part in flag)]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=engine_environment())
    url = f"http://127.0.0.1:{port}"

    def ready():
        assert process.poll() is None, f"{program} ended with status {process.returncode}"
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).status_code == 200

    try:
        until(ready)
        yield process, url
    finally:
        process.kill()
        process.wait()


def cpu_seconds(pid):
    """The processor time of a process and of all that it started."""
    process = psutil.Process(pid)
    return sum(sum(p.cpu_times()[:4]) for p in [process, *process.children(recursive=True)])
