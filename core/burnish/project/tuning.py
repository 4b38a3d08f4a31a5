"""The keys of a settings table, checked and turned into values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from burnish.project.patterns import Patterns, user_patterns
from burnish.quality.model.finding import WEIGHTS, Severity
from burnish.quality.model.options import Options, Thresholds
from burnish.spelling import did_you_mean

# Each key, and what docs/settings.md says of it.
TUNING_KEYS = {
    "ignore": "Rules to turn off, each by its id or by a ruff, bandit or ty code. "
    "A code stands for its whole rule.",
    "enable": "Rules to turn back on: in an override, after `extend`, or against ruff's settings",
    "severities": "A severity for each rule named",
    "thresholds": "The largest sizes that are not a finding",
}


@dataclass(frozen=True)
class RuleOverrides:
    """Changes to the options, for the whole project or for some of its paths."""

    ignore: frozenset[str] = frozenset()
    enable: frozenset[str] = frozenset()
    severities: tuple[tuple[str, Severity], ...] = ()
    thresholds: tuple[tuple[str, int], ...] = ()

    def applied_to(self, options: Options) -> Options:
        """The options with these changes on top."""
        return replace(
            options,
            ignore=(options.ignore | self.ignore) - self.enable,
            severities=tuple(sorted(dict(options.severities + self.severities).items())),
            thresholds=replace(options.thresholds, **dict(self.thresholds)),
        )


def read_tuning(table: Mapping[str, Any]) -> RuleOverrides:
    """Raises ValueError, as all the readers here do, with a sentence for the user."""
    severities = _table(table.get("severities", {}), "severities")
    limits = [field.name.replace("_", "-") for field in fields(Thresholds)]
    thresholds = known_keys(table.get("thresholds", {}), limits, "thresholds")
    return RuleOverrides(
        ignore=frozenset(rule_id(name) for name in _texts(table, "ignore")),
        enable=frozenset(rule_id(name) for name in _texts(table, "enable")),
        severities=tuple((rule_id(name), _severity(value)) for name, value in severities.items()),
        thresholds=tuple(
            (name.replace("-", "_"), _limit(name, value)) for name, value in thresholds.items()
        ),
    )


def known_keys(value: object, keys: Collection[str], title: str) -> dict[str, Any]:
    """A table that has none but these keys. An underscore may stand for a hyphen."""
    table = {}
    for written, item in _table(value, title).items():
        name = written.replace("_", "-")
        if name not in keys:
            advice = f"{did_you_mean(name, keys)} The keys: {', '.join(keys)}."
            raise ValueError(f"{title} has no key {name!r}.{advice}")
        if name in table:
            raise ValueError(f"{title} has {name!r} twice, once with an underscore. Remove one.")
        table[name] = item
    return table


def read_patterns(table: Mapping[str, Any], key: str, root: Path) -> Patterns:
    """Path patterns that count from `root`."""
    return user_patterns(tuple(_texts(table, key)), root)


def read_score(table: Mapping[str, Any], key: str) -> float | None:
    """A score from 0 to 100, if the key is there."""
    value = table.get(key)
    if value is None:
        return None
    if type(value) not in (int, float) or not 0 <= value <= 100:
        raise ValueError(f"{key} is {value!r}. Write a number from 0 to 100, without quotes.")
    return float(value)


def rule_id(name: str) -> str:
    """The id of a rule, given that or one of its analyzers' codes."""
    from burnish.quality.rules.catalogue import all_rules, find_rule

    if rule := find_rule(name):
        return rule.id
    names = [known for rule in all_rules().values() for known in (rule.id, *rule.codes)]
    raise ValueError(
        f"there is no rule {name!r}.{did_you_mean(name, names)} `burnish rules` lists them."
    )


def _table(value: object, title: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{title} is {value!r}. Write a table of `name = value` lines.")
    return value


def _texts(table: Mapping[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f'{key} is {value!r}. Write a list of strings: {key} = ["...", "..."].')
    return value


def _severity(value: object) -> Severity:
    for severity in WEIGHTS:
        if severity == str(value).lower():
            return severity
    raise ValueError(
        f"there is no severity {value!r}.{did_you_mean(str(value), WEIGHTS)} "
        f"The severities: {', '.join(WEIGHTS)}. To turn a rule off, list it under `ignore`."
    )


def _limit(name: str, value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"the threshold {name} is {value!r}. Write a whole number, 1 or more.")
    return value
