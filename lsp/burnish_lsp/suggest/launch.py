"""Starting the inference server, which outlives this process and serves every window."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from burnish.registry.model_choice import requested_model
from burnish.registry.server_file import server_log
from burnish.system.home import home_folder

_LINGER_SECONDS = 10
_MAX_LOG = 2**20
# Windows: no console window, and no Ctrl-C from the editor's.
_DETACHED = 0x08000200 if sys.platform == "win32" else 0
_FOLDER_VARIABLES = ("BURNISH_SHIPPED_ADAPTERS", "HF_HOME", "HF_HUB_CACHE")


@dataclass(frozen=True)
class Launch:
    """`log_start` is where this process's messages begin in the server's log."""

    process: subprocess.Popen[bytes]
    log_start: int

    def failure(self) -> str | None:
        """Why the process ended, unless it still runs or found another server running."""
        status = self.process.poll()
        if not status:
            return None
        written = server_log().read_bytes()[self.log_start :].decode(errors="replace")
        if status > 0 and not written:
            return (
                f"it ended with status {status} and logged nothing. "
                f"Check the free space in {home_folder()}."
            )
        _, marker, message = f"\n{written}".rpartition("\nburnish: ")
        return message.strip() if marker else f"it ended with status {status}. See {server_log()}."


def launch_server(model: str) -> Launch:
    """Start a server. Of two that start at once, one ends quietly."""
    log, home = server_log(), home_folder()
    log.touch(mode=0o600)
    # -P: no file in the working folder may stand in for a module.
    command = [sys.executable, "-P", "-m", "burnish", "serve", "--port", "0"]
    command += ["--linger", str(_LINGER_SECONDS), *(["--model", model] if model else [])]
    with log.open("ab") as output:
        if output.tell() > _MAX_LOG:
            output.truncate(0)
        start = log.stat().st_size
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Not the project's folder: Windows cannot delete one that a process stands in.
            cwd=home,
            env=_environment(home),
            start_new_session=True,
            creationflags=_DETACHED,
        )
    return Launch(process, start)


def _environment(home: Path) -> dict[str, str]:
    """This process's variables, with paths that mean the same in another working folder."""
    environment = os.environ | {"BURNISH_HOME": str(home)}
    if environment.get("BURNISH_MODEL"):
        environment["BURNISH_MODEL"] = requested_model()
    for name in _FOLDER_VARIABLES:
        folder = environment.get(name, "")
        # 0 names no folder, and the hub's client expands `~` and variables itself.
        if folder not in ("", "0") and not folder.startswith(("~", "$", "%")):
            environment[name] = str(Path(folder).absolute())
    return environment
