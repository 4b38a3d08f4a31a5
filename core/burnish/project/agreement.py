"""Which stored results hold under an index. The cache remembers, as asking the index is slow."""

import hashlib
from collections.abc import Mapping

from burnish.index.packing import PackedIndex, unpack
from burnish.project.cache import Cache

_MARK_BYTES = 16


class Agreement:
    """For the index that is made of these packed modules."""

    def __init__(self, modules: Mapping[str, bytes], cache: Cache) -> None:
        self.packed = PackedIndex(modules)
        self._cache = cache
        parts = (_mark(name, modules[name]) for name in sorted(modules))
        self._key = cache.module_key(b"\0agreement" + b"".join(parts))
        stored = cache.get_bytes(self._key) or b""
        self._known = {stored[at : at + _MARK_BYTES] for at in range(0, len(stored), _MARK_BYTES)}
        self._learnt: set[bytes] = set()

    def holds(self, name: str, answers: bytes) -> bool:
        """Whether the other files still say what they said when a file's result was stored."""
        if not answers or _mark(name, answers) in self._known:
            return True
        if agrees := self.packed.index.agrees(name, unpack(answers)):
            self.note(name, answers)
        return agrees

    def note(self, name: str, answers: bytes) -> None:
        """These are the answers that this index gives."""
        self._learnt.add(_mark(name, answers))

    def store(self) -> None:
        """For the next run."""
        if self._learnt:
            self._cache.put_bytes({self._key: b"".join(self._known | self._learnt)})


def _mark(name: str, data: bytes) -> bytes:
    return hashlib.sha256(ascii(name).encode() + data).digest()[:_MARK_BYTES]
