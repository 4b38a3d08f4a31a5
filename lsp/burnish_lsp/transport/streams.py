"""Private copies of standard input and output, so that nothing else can touch the protocol."""

import os
from dataclasses import dataclass
from typing import BinaryIO


@dataclass(frozen=True)
class Streams:
    """The pipes to the editor. `incoming` is a file descriptor."""

    incoming: int
    outgoing: BinaryIO


def claim_standard_streams() -> Streams:
    """Take the editor's pipes. From here on `print` and child processes write to standard error."""
    streams = Streams(os.dup(0), os.fdopen(os.dup(1), "wb"))
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123 - a device name, not a path
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams
