"""`active.json`: the history of which adapter each base model is served with."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.system.atomic import write_atomically
from burnish.system.known_keys import from_known_keys


@dataclass(frozen=True)
class Activation:
    """The moment that a base model began to be served with an adapter, or with none."""

    time: float
    base: str
    adapter: str | None
    rollback: bool


def read_changes(file: Path) -> list[Activation]:
    """Every activation and rollback, oldest first."""
    try:
        return [from_known_keys(Activation, entry) for entry in _entries(file)]
    except (ValueError, TypeError) as error:
        raise BurnishError(
            f"{file} is damaged. `burnish adapters use ID`, or `use none`, fixes it."
        ) from error


def append_changes(file: Path, changes: Iterable[Activation]) -> None:
    """Add to a history that `read_changes` has accepted. Its entries keep all their keys."""
    write_atomically(file, json.dumps([*_entries(file), *map(asdict, changes)], indent=1))


def _entries(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except FileNotFoundError:
        return []
