"""Whether serving and training may use a GPU."""

import os
import platform
import sys

_OFF = ("0", "false", "no", "off")


def why_no_gpu(setting: str, system: str, machine: str) -> str | None:
    """Why no GPU may be used, given `BURNISH_GPU`, `sys.platform` and `platform.machine()`."""
    if setting.strip().lower() in _OFF:
        return "the GPU is turned off, by the setting burnish.gpu or by BURNISH_GPU"
    if (system, machine) == ("darwin", "x86_64"):
        return "Burnish uses Metal only on Apple silicon"
    return None


def why_no_gpu_here() -> str | None:
    """`why_no_gpu`, for this process."""
    return why_no_gpu(os.environ.get("BURNISH_GPU", ""), sys.platform, platform.machine())


def gpu_allowed() -> bool:
    """Whether a GPU may be used, if there is one."""
    return why_no_gpu_here() is None
