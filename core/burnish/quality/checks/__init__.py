"""Burnish's own rules, written on the analyses in `burnish.quality.analysis`."""

from burnish.quality.checks.hit import Hit
from burnish.quality.checks.registry import RULES, SUPERSEDED
from burnish.quality.checks.run import CheckCache, run_checks

__all__ = ["RULES", "SUPERSEDED", "CheckCache", "Hit", "run_checks"]
