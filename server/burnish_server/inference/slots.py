"""Which KV cache a prompt goes into."""

from collections.abc import Sequence
from dataclasses import dataclass

_WORTH_COPYING = 32


@dataclass(frozen=True)
class Plan:
    """Keep the first `shared` tokens of slot `source`, and read on in slot `target`."""

    source: int
    target: int
    shared: int


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """How many items two sequences start with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def plan_slot(held: dict[int, list[int]], tokens: Sequence[int]) -> Plan:
    """Reuse the longest common start, but spare a cache that would lose most of what it holds.

    `held` lists each slot's tokens, least recently used first.
    """
    shares = {slot: shared_length(cached, tokens) for slot, cached in held.items()}
    best = max(reversed(shares), key=shares.__getitem__)
    shared = shares[best]
    if shared >= len(held[best]) / 2:
        return Plan(best, best, shared)
    oldest = next(iter(held))
    if shared >= _WORTH_COPYING:
        return Plan(best, oldest, shared)
    return Plan(oldest, oldest, shares[oldest])
