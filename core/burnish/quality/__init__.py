"""The reward library: one analysis behind the editor's score, the guard and the trainer.

It is private: other programs import `score` and `quality_reward` from `burnish`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from burnish.quality.linter.pipeline import score
    from burnish.quality.reward.function import quality_reward

__all__ = ["quality_reward", "score"]


def __getattr__(name: str) -> Any:
    # The types in this package are read by commands that never load an analyzer.
    if name in __all__:
        module = "reward.function" if name == "quality_reward" else "linter.pipeline"
        return getattr(import_module(f"burnish.quality.{module}"), name)
    raise AttributeError(f"module 'burnish.quality' has no attribute {name!r}")
