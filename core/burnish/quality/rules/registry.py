"""All checks and their rules, gathered from the modules that define them."""

import ast
from functools import cache

from burnish.quality.rules.check import Check
from burnish.quality.rules.maintainability import (
    branching,
    clarity,
    coupling,
    dead_code,
    decorators,
    duplication,
    size,
)
from burnish.quality.rules.performance import (
    copying,
    early_exit,
    memory,
    recursion,
    repetition,
    round_trips,
    searching,
    waiting,
)
from burnish.quality.rules.reliability import (
    arithmetic,
    cleanup,
    concurrency,
    control,
    failures,
    misreading,
    persistence,
    resources,
    sharing,
    tasks,
    values,
)
from burnish.quality.rules.security import (
    credentials,
    cryptography,
    execution,
    exposure,
    files,
    indirection,
    injection,
    loaders,
    locations,
    patterns,
    settings,
)
from burnish.quality.semantic.calls import Call

_MODULES = (
    *(credentials, cryptography, execution, loaders, indirection),
    *(exposure, files, injection, locations),
    *(patterns, settings),
    *(copying, early_exit, memory, recursion, repetition, round_trips, searching, waiting),
    *(arithmetic, cleanup, concurrency, control, failures, misreading, persistence, resources),
    *(sharing, tasks, values),
    *(branching, clarity, coupling, dead_code, decorators, duplication, size),
)

CHECKS = tuple(
    value for module in _MODULES for value in vars(module).values() if isinstance(value, Check)
)
RULES = tuple({check.rule.id: check.rule for check in CHECKS}.values())

# Users may name our rules by these codes of other tools. Our own checks replace those tools'
# reports: they see through aliases, and know more of the ways in which a weakness is fixed.
SUPERSEDED = frozenset(code for rule in RULES for code in rule.codes)


class Dispatch:
    """The checks, by what triggers them."""

    def __init__(self) -> None:
        self.scopes = [check for check in CHECKS if check.trigger == "scope"]
        self.modules = [check for check in CHECKS if check.trigger == "module"]
        self.nodes: dict[type[ast.AST], list[Check]] = {}
        self._calls: dict[str, list[Check]] = {}
        for check in CHECKS:
            for key in check.keys:
                if isinstance(key, type):
                    self.nodes.setdefault(key, []).append(check)
                else:
                    self._calls.setdefault(str(key), []).append(check)
        self.known = frozenset(self._calls)

    def for_call(self, call: Call) -> list[Check]:
        find = self._calls.get
        return [*find(call.name, ()), *find("." + call.method, ()), *find("*", ())]


@cache
def dispatch() -> Dispatch:
    return Dispatch()
