"""`burnish serve`."""

import sys
from typing import Annotated

import typer
from typer import Option

from burnish.errors import BurnishError
from burnish.extras import require_extra
from burnish.system.log import log_to_stderr

app = typer.Typer(add_completion=False)

_LOOPBACK = "127.0.0.1"

Threads = Annotated[
    int | None, Option(min=1, max=512, envvar="BURNISH_THREADS", help="Default: measured.")
]
Budget = Annotated[
    int | None,
    Option(min=64, envvar="BURNISH_CONTEXT", help="Tokens in a prompt. Default: measured."),
]


@app.command()
def serve(
    *,
    host: Annotated[str, Option(help="The address to listen on.")] = _LOOPBACK,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="0 picks a free one. Default: 8712 if free.")
    ] = None,
    stop: Annotated[bool, Option("--stop", help="End the running server.")] = False,
    model: Annotated[str | None, Option(help="Start with this model, not the chosen one.")] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="A further name by which clients reach this machine.")
    ] = None,
    threads: Threads = None,
    context: Budget = None,
    unload_after: Annotated[
        float, Option(min=1, max=1e8, help="Idle seconds after which the model leaves memory.")
    ] = 900,
    linger: Annotated[
        float | None, Option(min=0, help="Exit this many seconds after the last client has gone.")
    ] = None,
) -> None:
    """Run the inference server in the foreground."""
    if stop:
        _stop()
        return
    require_extra("serve")
    from burnish_server.service import process
    from burnish_server.service.host import HostOptions

    log_to_stderr("%(message)s")
    hosting = HostOptions(threads, context, unload_after)
    names = tuple(allow_host or ())
    try:
        process.serve(process.ServeOptions(host, port, names, linger, model, hosting))
    except process.AlreadyRunning:
        from burnish.registry.server_file import running_server

        address = running_server()
        where = f" at {address.url}" if address else ""
        message = f"server is already running{where}. `burnish serve --stop` ends it."
        if port or host != _LOOPBACK:
            raise BurnishError(f"a {message}") from None
        print(f"A {message}", file=sys.stderr)


def _stop() -> None:
    import psutil

    from burnish.registry.server_file import running_server, server_file

    address = running_server()
    if address is None:
        print("No server is running.", file=sys.stderr)
        return
    for end in (psutil.Process.terminate, psutil.Process.kill):
        try:
            end(psutil.Process(address.pid))
        except psutil.NoSuchProcess:
            break
        if _has_ended(address.pid):
            break
    if running_server() is None:
        server_file().unlink(missing_ok=True)
    print(f"Stopped the server at {address.url}.", file=sys.stderr)


def _has_ended(pid: int) -> bool:
    """Wait a while. The process is not our child, and its parent may be slow to collect it."""
    import time

    import psutil

    try:
        for _ in range(200):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        return True
    return False
