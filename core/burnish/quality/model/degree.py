"""How much more a finding weighs for a size that is far past its limit."""


def degree_of(size: int, limit: float) -> float:
    """1 at the limit, and in proportion past it: twice the size weighs twice as much."""
    return max(1.0, round(size / max(limit, 1), 2))
