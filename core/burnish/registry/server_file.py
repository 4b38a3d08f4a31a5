"""`server.json`: where the running inference server is, and the token that it takes."""

import json
import os
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder

_CLOCK_SLACK = 5.0


@dataclass(frozen=True)
class ServerAddress:
    """The fields of `server.json`."""

    pid: int
    url: str
    token: str

    @property
    def headers(self) -> dict[str, str]:
        """What a request must carry."""
        return {"Authorization": f"Bearer {self.token}"}


def server_file() -> Path:
    """Where a running server writes its address."""
    return home_folder() / "server.json"


def server_log() -> Path:
    """Where a server that an editor started writes its messages."""
    return home_folder() / "server.log"


def running_server() -> ServerAddress | None:
    """The server's address, unless the file is missing, damaged or left by a dead process."""
    path = server_file()
    try:
        fields = json.loads(path.read_bytes())
        address = ServerAddress(int(fields["pid"]), str(fields["url"]), str(fields["token"]))
        process = psutil.Process(address.pid)
        # After a restart, another program may have the same process id.
        wrote_it = process.create_time() <= path.stat().st_mtime + _CLOCK_SLACK
        alive = wrote_it and "serve" in process.cmdline()
    except (OSError, ValueError, KeyError, TypeError, OverflowError, psutil.Error):
        return None
    return address if alive else None


def announce_server(address: ServerAddress) -> None:
    """Write `server.json`."""
    write_atomically(server_file(), json.dumps(asdict(address)))


def is_withdrawn(address: ServerAddress, path: Path) -> bool:
    """Whether the file in which a server was announced is gone, or now says something else."""
    try:
        return bool(json.loads(path.read_bytes()) != asdict(address))
    except (FileNotFoundError, ValueError):
        return True
    except OSError:  # it may be readable again in a moment
        return False


def server_token() -> str:
    """BURNISH_TOKEN, or one that is made once and kept, so that clients are set up only once."""
    if chosen := os.environ.get("BURNISH_TOKEN", "").strip():
        return chosen
    path = home_folder() / "token"
    token = path.read_text(encoding="ascii", errors="ignore").strip() if path.exists() else ""
    if not token:
        token = secrets.token_urlsafe(32)
        write_atomically(path, token)
    return token
