"""How much more a finding weighs for a size that is far past its limit."""


def degree_of(size: int, limit: int, steps: int = 4) -> float:
    """1 at the limit, and twice that at twice the size.

    It rises in so many `steps` between those, so that one more line or branch is seldom worse.
    """
    return max(1.0, steps * size // max(limit, 1) / steps)
