"""The state of one part of Burnish."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Part:
    """A `warning` is something missing that Burnish can do without. `fix` says how to fix it."""

    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None
