"""The public way to judge completions in their file. docs/reward.md describes it."""

from burnish.quality.reward.judge import judge_completions

__all__ = ["judge_completions"]
