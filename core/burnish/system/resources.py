"""The cores and the memory that this process may use. A container sees all of its host's."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# The files with a control group's limit and use, and the key of the cache that it can give back.
_MEMORY_FILES = (
    ("memory.max", "memory.current", b"inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", b"total_inactive_file"),
)
_CPU_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def free_memory(root: Path = Path("/")) -> int:
    """The bytes that can be taken without swapping, or passing a control group's limit."""
    import psutil  # Not at the top: each scoring worker imports this module.

    free: int = psutil.virtual_memory().available
    for group in _control_groups(root, "memory"):
        for limit, used, cache in _MEMORY_FILES:
            # No limit reads "max".
            with suppress(OSError, ValueError, KeyError):
                kinds = dict(map(bytes.split, (group / "memory.stat").read_bytes().splitlines()))
                taken = int((group / used).read_bytes()) - int(kinds[cache])
                free = min(free, int((group / limit).read_bytes()) - taken)
    return max(free, 0)


def usable_cores(root: Path = Path("/")) -> int:
    """The logical cores that this process may keep busy."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for group in _control_groups(root, "cpu"):
        for names in _CPU_FILES:
            with suppress(OSError, ValueError):
                quota, period = map(int, b" ".join((group / n).read_bytes() for n in names).split())
                cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def physical_cores() -> int:
    """The threads that are worth giving to arithmetic."""
    import psutil

    usable = usable_cores()
    return min(usable, psutil.cpu_count(logical=False) or usable)


def on_battery() -> bool:
    """Whether the machine is known to be unplugged."""
    import psutil

    battery = psutil.sensors_battery() if hasattr(psutil, "sensors_battery") else None
    return battery is not None and battery.power_plugged is False


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, in version 1 and 2. Any of them may set a limit."""
    try:
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:
        return
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(name.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / it for it in (own, *own.parents))
