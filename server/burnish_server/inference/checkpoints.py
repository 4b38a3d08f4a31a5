"""Saved states of a recurrent or hybrid model, which cannot drop the last tokens that it read."""

from typing import NamedTuple

_SPACING = 8
_MAX_BYTES = 256 * 2**20
_MAX_COUNT = 64


class Checkpoint(NamedTuple):
    """A slot's recurrent state after `length` tokens."""

    slot: int
    length: int
    state: bytes


class Checkpoints:
    """The newest that fit in memory. Those of one slot are in the order of their lengths."""

    def __init__(self) -> None:
        self._saved: list[Checkpoint] = []

    def is_due(self, slot: int, length: int) -> bool:
        """Whether a slot has read enough since its last one."""
        last = self.latest(slot)
        return length - (last.length if last else 0) >= _SPACING

    def add(self, checkpoint: Checkpoint) -> None:
        """Keep one more, at the cost of the oldest."""
        room = min(_MAX_COUNT, max(2, _MAX_BYTES // len(checkpoint.state)))
        self._saved = [*self._saved, checkpoint][-room:]

    def latest(self, slot: int) -> Checkpoint | None:
        """The slot's longest."""
        return next((it for it in reversed(self._saved) if it.slot == slot), None)

    def truncate(self, slot: int, length: int) -> None:
        """Forget those that have more than the slot's first tokens."""
        self._saved = [it for it in self._saved if it.slot != slot or it.length <= length]

    def copy(self, source: int, target: int) -> None:
        """Give an empty slot those of another."""
        self._saved += [it._replace(slot=target) for it in self._saved if it.slot == source]
