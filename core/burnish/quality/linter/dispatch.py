"""The checks, by what triggers them."""

import ast
from functools import cache

from burnish.quality.rules.catalogue import defined
from burnish.quality.rules.check import Check
from burnish.quality.semantic.calls import Call


class Dispatch:
    """`known` holds the names of the calls that some check waits for."""

    def __init__(self, checks: list[Check]) -> None:
        self.scopes = [check for check in checks if check.trigger == "scope"]
        self.modules = [check for check in checks if check.trigger == "module"]
        self.nodes: dict[type[ast.AST], list[Check]] = {}
        self._calls: dict[str, list[Check]] = {}
        for check in checks:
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
def dispatch(is_test: bool = False) -> Dispatch:
    """A test file is spared the checks whose findings it would drop."""
    return Dispatch([check for check in defined(Check) if check.rule.in_tests or not is_test])
