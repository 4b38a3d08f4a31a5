"""Every rule, by its id or by a code of the tools that report it."""

import re
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType

from burnish.quality import rules
from burnish.quality.model.rule import Rule
from burnish.quality.rules import registry

# Bandit numbers its tests from B101 to B7xx. Ruff's B0xx and B9xx are flake8-bugbear's.
_BANDIT_CODE = re.compile(r"B([1-7]\d\d)")


@cache
def all_rules() -> Mapping[str, Rule]:
    """The rules by id, in alphabetical order."""
    every = sorted((*registry.RULES, *rules.RULES), key=lambda rule: rule.id)
    return MappingProxyType({rule.id: rule for rule in every})


def find_rule(id_or_code: str) -> Rule | None:
    """The rule with this id, or with this ruff, bandit or ty code, in any letter case."""
    name = id_or_code.strip().upper()
    return _by_name().get(name) or _by_name().get(_BANDIT_CODE.sub(r"S\1", name))


@cache
def ruff_codes() -> tuple[str, ...]:
    """The codes of the ruff checks that some rule stands on."""
    return tuple(code for code in _codes() if code.isupper() and not _BANDIT_CODE.fullmatch(code))


@cache
def ty_codes() -> frozenset[str]:
    """The names of the ty checks that some rule stands on."""
    return frozenset(code for code in _codes() if code.islower())


def _codes() -> list[str]:
    return sorted(code for rule in all_rules().values() for code in rule.codes)


@cache
def _by_name() -> dict[str, Rule]:
    every = all_rules().values()
    by_code = {code.upper(): rule for rule in every for code in rule.codes}
    return by_code | {rule.id.upper(): rule for rule in every}
