"""The index's records as bytes, for the cache and for other processes."""

import io
import pickle
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from burnish.index.project import Index
from burnish.index.summary import IndexedModule


class _Reader(pickle.Unpickler):
    """Builds only the index's own types, so that a tampered cache runs nothing."""

    def find_class(self, module: str, name: str) -> Any:
        is_own = module.startswith(f"{__package__}.") and module != __name__ and name.isidentifier()
        found = super().find_class(module, name) if is_own else None
        if getattr(found, "__module__", None) != module:
            raise pickle.UnpicklingError(f"{module}.{name} is not part of the index")
        return found


def pack(value: object) -> bytes:
    return pickle.dumps(value)


def unpack(data: bytes) -> Any:
    return _Reader(io.BytesIO(data)).load()


@lru_cache(maxsize=2048)
def unpack_module(data: bytes) -> IndexedModule:
    """Two moments of one project share most of their modules."""
    module: IndexedModule = unpack(data)
    return module


class PackedIndex:
    """An index that is cheap to send, and is unpacked where it is first used."""

    def __init__(self, modules: Mapping[str, bytes]) -> None:
        self._modules = modules

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return PackedIndex, (self._modules,)

    @cached_property
    def index(self) -> Index:
        return Index({path: unpack_module(data) for path, data in self._modules.items()})
