"""The largest model that this machine can run fast and also train."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import psutil

from burnish.store.model_catalogue import LARGE, MEDIUM, SMALL, Entry
from burnish_server.engine.native import has_gpu

_GIB = 2**30
_ANSWER_SECONDS = 20


def model_for(gpu_bytes: int) -> Entry:
    """Training holds 16-bit weights and their activations beside the served model."""
    return LARGE if gpu_bytes >= 39 * _GIB else MEDIUM if gpu_bytes >= 9.5 * _GIB else SMALL


def gpu_memory() -> int:
    """The bytes of the GPU that the engine can use, or 0."""
    if not has_gpu():
        return 0
    if sys.platform == "darwin" and platform.machine() == "arm64":
        # The GPU shares its memory with everything else, and trains a 7B model too slowly.
        return min(16 * _GIB, psutil.virtual_memory().total // 2)
    program = shutil.which("nvidia-smi")
    # Windows looks in the working folder first, which may be anybody's project.
    return _largest_nvidia_card(program) if program and Path(program).is_absolute() else 0


def _largest_nvidia_card(program: str) -> int:
    query = [program, "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    try:
        done = subprocess.run(query, capture_output=True, timeout=_ANSWER_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):  # a broken driver makes it fail, or hang
        return 0
    return max((int(word) * 2**20 for word in done.stdout.split() if word.isdigit()), default=0)
