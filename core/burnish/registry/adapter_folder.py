"""One adapter: a folder that appears whole, by one rename, and never changes."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from burnish.errors import BurnishError
from burnish.registry.shipped import PREFIX, shipped_folders
from burnish.system.atomic import write_atomically
from burnish.system.digests import sha256_of
from burnish.system.home import home_folder, set_aside

Kind = Literal["personal", "quality"]

_DESCRIPTION = "adapter.json"
GGUF = "adapter.gguf"
_CHECKSUM = ".sha256"
_OWN_ID = re.compile(r"(personal|quality)-[0-9]{8}-[0-9a-f]{6}")
_PROBLEM_TASK_ID = re.compile(r".*:([0-9]+-[0-9]+|whole)")


@dataclass(frozen=True)
class Adapter:
    """A trained adapter. Its folder holds the GGUF and PEFT's trainable form.

    `commits` name the commits that it learned from, alike in every clone, which ids are not.
    """

    id: str
    base: str
    kind: Kind
    created: float
    parent: str | None
    threshold: float | None
    gate: dict[str, Any] | None
    trained_on: tuple[str, ...]
    folder: Path
    commits: tuple[str, ...] = ()

    @property
    def is_shipped(self) -> bool:
        """Whether it comes with Burnish."""
        return self.id.startswith(PREFIX)

    @property
    def verdict(self) -> str | None:
        """What the gate found, in words that stay true whichever adapter is active."""
        gate = self.gate or {}
        if self.is_shipped or "evidence" not in gate:
            return gate.get("sentence")
        if fault := gate.get("fault"):
            return f"The gate refused it, as {fault}: {gate['evidence']}."
        return f"It passed the gate: {gate['evidence']}."

    @property
    def gguf(self) -> Path:
        """What the engine loads. A shipped adapter's is made when it is first used."""
        if self.is_shipped:
            # A later Burnish may bring other weights under the same id.
            return home_folder("models") / f"{self.id}-{self.created:.0f}.gguf"
        return self.folder / GGUF

    def verify(self) -> None:
        """Raise unless the GGUF is as it was written. A damaged one can make llama.cpp abort."""
        kept = self.gguf.with_suffix(_CHECKSUM)
        if not self.gguf.is_file() or (
            kept.exists() and kept.read_bytes() != sha256_of(self.gguf).encode()
        ):
            raise BurnishError(
                f"the file {self.gguf} of adapter {self.id} is missing or damaged. "
                "`burnish adapters rollback` goes back to what was served before it."
            )


def new_id(kind: Kind) -> str:
    """An id for an adapter that is about to be added."""
    return f"{kind}-{time.strftime('%Y%m%d')}-{secrets.token_hex(3)}"


def records_among(task_ids: Iterable[str]) -> set[str]:
    """Less the tasks of problems, which a personal adapter inherits from a quality one."""
    return {id_ for id_ in task_ids if not _PROBLEM_TASK_ID.fullmatch(id_)}


def is_own_id(id_: str) -> bool:
    """Whether `new_id` could have given it, which makes it safe as a folder's name."""
    return _OWN_ID.fullmatch(id_) is not None


def shipped_for(base: str) -> Adapter | None:
    """The adapter that comes with Burnish for a model, if one does."""
    return next((adapter for adapter in shipped_adapters() if adapter.base == base), None)


def write_checksum(gguf: Path) -> None:
    """Note a GGUF's digest beside it, for `Adapter.verify`."""
    write_atomically(gguf.with_suffix(_CHECKSUM), sha256_of(gguf))


def shipped_adapters() -> list[Adapter]:
    """Those that come with Burnish. They stay in the package, and are served only if chosen."""
    return list(filter(None, map(read_adapter, shipped_folders())))


def read_adapter(folder: Path) -> Adapter | None:
    """None unless the folder holds a whole adapter."""
    try:
        fields = json.loads((folder / _DESCRIPTION).read_bytes())
        adapter = Adapter(
            id=folder.name,
            base=fields["base"],
            kind=fields["kind"],
            created=float(fields["created"]),
            parent=fields["parent"],
            threshold=None if fields["threshold"] is None else float(fields["threshold"]),
            gate=None if fields["gate"] is None else dict(fields["gate"]),
            trained_on=tuple(fields["trained_on"]),
            folder=folder,
            commits=tuple(fields.get("commits", ())),
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return adapter if adapter.is_shipped or adapter.gguf.is_file() else None


def write_adapter(adapter: Adapter, draft_folder: Path) -> None:
    """Make its folder from the draft's files. Only one process at a time may do so."""
    description = {k: v for k, v in asdict(adapter).items() if k not in ("id", "folder")}
    staging = adapter.folder.with_name(".staging")
    shutil.rmtree(staging, ignore_errors=True)  # left by a kill
    staging.mkdir(mode=0o700)
    try:
        for source in filter(Path.is_file, draft_folder.iterdir()):
            _copy_durably(source, staging / source.name)
        write_checksum(staging / GGUF)
        write_atomically(staging / _DESCRIPTION, json.dumps(description))
        if adapter.folder.exists() and read_adapter(adapter.folder) is None:
            set_aside(adapter.folder)
        staging.rename(adapter.folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _copy_durably(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    with source.open("rb") as reader, target.open("wb") as writer:
        shutil.copyfileobj(reader, writer)
        writer.flush()
        os.fsync(writer.fileno())
