"""The values that pass between Burnish and the process that runs llama.cpp."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class ContextOptions:
    """What can be varied for speed."""

    threads: int
    flash_attention: bool = True
    batch: int = 64


@dataclass(frozen=True)
class Features:
    """The fast paths that may be used. Any of them can crash on some machine."""

    repacking: bool = True
    flash_attention: bool = True
    gpu: bool = True


@dataclass(frozen=True)
class Build:
    """What this copy of llama.cpp can do here. `gpu_backend` is empty in a build for the CPU."""

    gpu_backend: str
    has_gpu: bool
    amx: bool


@dataclass(frozen=True)
class Tokenizer:
    """A model's tokens, as `Vocabulary` takes them."""

    pieces: list[bytes]
    special: dict[str, int]
    opening: list[int]
    end: int
