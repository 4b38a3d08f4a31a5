"""Score Python source, and use that score as a reward in training.

The names in `__all__` are the whole public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from burnish.quality import quality_reward, score

__version__ = "0.2.0"
__all__ = ["__version__", "quality_reward", "score"]


def __getattr__(name: str) -> Any:
    # Every command imports this package, and most never score anything.
    if name in __all__:
        return getattr(import_module("burnish.quality"), name)
    raise AttributeError(f"module 'burnish' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
