"""Long work leaves the processor to typing, diagnostics and suggestions."""

from contextlib import suppress

import psutil

_NORMAL = getattr(psutil, "NORMAL_PRIORITY_CLASS", 0)
_LOW = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)


def give_way() -> None:
    """Lower this process's priority, unless it was given one. Call it before any thread starts."""
    with suppress(psutil.Error):
        process = psutil.Process()
        if process.nice() == _NORMAL:
            process.nice(_LOW)
