"""Every rule and check in the dimensions' folders, and a rule by its id or by a tool's code."""

import pkgutil
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import TypeVar

from burnish.errors import BurnishError
from burnish.quality.model.finding import DIMENSIONS
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Check

T = TypeVar("T")

# Bandit numbers its tests from B101 to B7xx. Ruff's B0xx and B9xx are flake8-bugbear's.
_BANDIT_CODE = re.compile(r"B([1-7]\d\d)")


@cache
def defined(kind: type[T], ending: str = "") -> tuple[T, ...]:
    """Each `Rule` or `Check` at the top level of a module of rules; or, with the `ending` of the
    modules of fixes, each `Fixer`."""
    folders = [import_module(f"{__package__}.{dimension}") for dimension in DIMENSIONS]
    modules = [
        import_module(f"{folder.__name__}.{module.name}")
        for folder in folders
        for module in pkgutil.iter_modules(folder.__path__)
        if module.name.endswith("_fixes") == bool(ending)
    ]
    found = (it for module in modules for it in vars(module).values() if isinstance(it, kind))
    return tuple(dict.fromkeys(found))


@cache
def all_rules() -> Mapping[str, Rule]:
    """The rules by id, in alphabetical order."""
    return MappingProxyType({it.id: it for it in sorted(defined(Rule), key=lambda it: it.id)})


@cache
def superseded_codes() -> frozenset[str]:
    """The codes of the rules that have checks of their own, which replace the tools' reports.

    Those checks see through aliases, and know more of the ways in which a weakness is fixed.
    """
    rules = (check.rule for check in defined(Check) if not check.rule.keeps_codes)
    return frozenset(code for rule in rules for code in rule.codes)


def find_rule(id_or_code: str) -> Rule | None:
    """The rule with this id, or with this ruff, bandit or ty code, in any letter case."""
    name = id_or_code.strip().upper()
    return _by_name().get(name) or _by_name().get(_BANDIT_CODE.sub(r"S\1", name))


def rule_named(name: str) -> Rule:
    """`find_rule`, for a name that a user gave. Raises BurnishError with the nearest ones."""
    if rule := find_rule(name):
        return rule
    word = name.lower()
    near = [each for each in all_rules() if word in each] or get_close_matches(word, all_rules())
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise BurnishError(f"there is no rule {name!r}.{hint} `burnish rules` lists them.")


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
