"""A rule, which carries its own manual page."""

from dataclasses import dataclass

from burnish.quality.model.finding import Dimension, Severity


@dataclass(frozen=True)
class Rule:
    """One kind of weakness, whichever analyzers see it.

    `id` is a kebab-case name. `what` is a short noun phrase ("request without a timeout"). `bad`
    and `good` are whole modules. `codes` are the ruff, bandit and ty checks that report it; users
    may name the rule by any of them.
    """

    id: str
    dimension: Dimension
    severity: Severity
    cwe: int | None
    what: str
    why: str
    bad: str
    good: str
    codes: tuple[str, ...] = ()
    in_tests: bool = True
