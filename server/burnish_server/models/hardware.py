"""The largest model that this machine can run fast and also train."""

import platform
import sys

import psutil

from burnish.store.model_catalogue import LARGE, MEDIUM, SMALL, Entry
from burnish.system.gpu import nvidia_cards
from burnish_server.engine.device import has_gpu

_GIB = 2**30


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
    return max((card.memory for card in nvidia_cards()), default=0)
