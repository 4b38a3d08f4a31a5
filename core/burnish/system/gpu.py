"""Whether serving and training may use a GPU, and which NVIDIA cards there are."""

import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_OFF = ("0", "false", "no", "off")
_ANSWER_SECONDS = 20


@dataclass(frozen=True)
class Card:
    """An NVIDIA card, with its memory in bytes."""

    name: str
    memory: int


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


def gpu_memory() -> int:
    """The bytes that a model may take on the largest GPU, or 0."""
    import psutil

    if not gpu_allowed():
        return 0
    if sys.platform == "darwin":
        return shared_gpu_memory(psutil.virtual_memory().total)
    return max((card.memory for card in nvidia_cards()), default=0)


def shared_gpu_memory(total: int) -> int:
    """On Apple silicon all programs share it. The cap keeps out models that read too slowly."""
    return min(8 * 2**30, total // 3)


def describe_training(refusal: str | None, torch_cuda: bool, cards: list[str], system: str) -> str:
    """Where training would run and, if that is not on a GPU that the machine has, why."""
    if refusal:
        return f"on the CPU: {refusal}"
    if system == "darwin":
        return "on the GPU (Metal)"
    if cards and torch_cuda:
        return f"on the GPU (CUDA, {cards[0]})"
    if cards:
        return f"on the CPU: torch has no CUDA for the {cards[0]}; Install or Repair adds it"
    return "on the CPU: there is no NVIDIA card"


@cache
def nvidia_cards() -> list[Card]:
    """The cards that NVIDIA's driver lists, the largest first."""
    program = shutil.which("nvidia-smi")
    # Windows looks in the working folder first, which may be anybody's project.
    if not program or not Path(program).is_absolute():
        return []
    query = [program, "--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    try:
        done = subprocess.run(query, capture_output=True, timeout=_ANSWER_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):  # a broken driver makes it fail, or hang
        return []
    return parse_cards(done.stdout.decode(errors="replace"))


def parse_cards(output: str) -> list[Card]:
    """Read nvidia-smi's lines of name and mebibytes. Shared memory is given as `[N/A]`."""
    rows = re.findall(r"^(.+), (?:(\d+)|\[.*\])\s*$", output, re.MULTILINE)
    cards = [Card(name, int(size or 0) * 2**20) for name, size in rows]
    return sorted(cards, key=lambda card: -card.memory)
