"""Noticing that a model file which Burnish fetched or converted is no longer what it was.

llama.cpp loads damaged weights without a word. So a file's SHA-256 is kept, with its size and
time of change, so that the file is read again only when one of those two differs.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from burnish.system.atomic import write_atomically
from burnish.system.digests import sha256_of
from burnish.system.home import home_folder, set_aside
from burnish_server.models.progress import Reporter

SHA256 = re.compile(r"[0-9a-f]{64}")


def keep_checksum(path: Path, digest: str | None = None) -> None:
    """Note that the file is sound as it stands."""
    _write(_checksum_file(path), digest or sha256_of(path), _stamp(path))


def is_intact(path: Path, expected: str | None = None) -> bool:
    """Whether the file has the expected digest, or the one kept. With neither, one is kept."""
    digest, stamp = _read(_checksum_file(path))
    if stamp == _stamp(path):
        return True
    found = sha256_of(path)
    intact = found == (expected or digest or found)
    if intact:
        keep_checksum(path, found)
    return intact


def doubt_all() -> None:
    """Have each file read again at its next use: a failing disk changes neither size nor time."""
    for file in home_folder("models").glob("seal-*.json"):
        _write(file, _read(file)[0], "")


def retire(path: Path, reporter: Reporter) -> None:
    """Move a damaged file out of the way, and say so."""
    with suppress(FileNotFoundError):  # another process has
        reporter.notice(
            f"A file of the model was damaged, and is being replaced. It is kept as "
            f"{set_aside(path)}, which you may delete."
        )


def _checksum_file(path: Path) -> Path:
    # Not beside the file: the hub's cache may be read-only, or shared with other users.
    key = hashlib.sha256(os.fsencode(path.parent.resolve() / path.name)).hexdigest()
    return home_folder("models") / f"seal-{key[:16]}.json"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _read(file: Path) -> tuple[str, str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(file.read_bytes())
        if SHA256.fullmatch(stored["sha256"]):
            return stored["sha256"], stored["stamp"]
    return "", ""


def _write(file: Path, digest: str, stamp: str) -> None:
    with suppress(OSError):  # a full disk must not stop a sound model from being served
        write_atomically(file, json.dumps({"sha256": digest, "stamp": stamp}))
