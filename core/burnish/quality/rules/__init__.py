"""The rules that only ruff, ty, radon and bandit report."""

from burnish.quality.model.rule import Rule
from burnish.quality.rules import exceptions, expressions, names, structure, typing_errors

RULES: tuple[Rule, ...] = (
    *exceptions.RULES,
    *expressions.RULES,
    *names.RULES,
    *structure.RULES,
    *typing_errors.RULES,
)
