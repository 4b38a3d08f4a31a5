"""CUDA's libraries, for an engine that was built elsewhere and a machine with only the driver.

The prebuilt CUDA engines leave them out. NVIDIA's packages bring them, to a folder that no loader
searches.
"""

import ctypes
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import TypeVar

P = TypeVar("P", bound=PurePath)

# Each needs only those before it.
_LIBRARIES = {
    "linux": ("libcudart.so.*", "libcublasLt.so.*", "libcublas.so.*"),
    "win32": ("cudart64_*.dll", "cublasLt64_*.dll", "cublas64_*.dll"),
}


def libraries_among(files: Iterable[P], system: str) -> list[P]:
    """Those that the engine links to, in the order to load them."""
    listed = sorted(files)
    return [file for name in _LIBRARIES.get(system, ()) for file in listed if file.match(name)]


def load_cuda_libraries() -> None:
    """Load them, if the engine has CUDA. A library that is loaded is found by its name alone."""
    if not any("ggml-cuda" in file.name for file in _files_of("llama_cpp")):
        return
    for library in libraries_among(_files_of("nvidia"), sys.platform):
        with suppress(OSError):  # the system may have its own; if not, the engine names the lack
            ctypes.CDLL(str(library))


def _files_of(package: str) -> list[Path]:
    spec = find_spec(package)
    folders = (spec and spec.submodule_search_locations) or ()
    return [file for folder in folders for file in Path(folder).rglob("*.*")]
