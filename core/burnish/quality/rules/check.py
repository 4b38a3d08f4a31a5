"""How a check is written: a function that yields flags, marked with its rule and its trigger.

To add a rule, put its `Rule` and its check in any module of its dimension's folder. A rule that
ruff or ty reports needs only its `codes`.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from burnish.index.tracing import Steps
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.units import Unit


@dataclass(frozen=True)
class Flag:
    """A finding at a node. `rewrite` is an expression and the text that fixes it.

    `rewrite_is_safe` says that the check has shown working code to do the same after it.
    `waived` says that the code opts out of it, which counts as a suppression comment does.
    `flow` leads from a source to this node. `degree` multiplies the weight, and `cwe` is for a
    rule that covers several weaknesses.
    """

    node: ast.AST
    message: str
    severity: Severity | None = None
    rewrite: tuple[ast.expr, str] | None = None
    waived: bool = False
    rewrite_is_safe: bool = False
    flow: Steps = ()
    degree: float = 1.0
    cwe: int | None = None


Flags = Iterator[Flag]
UnitFlags = Iterator[tuple[Unit, Flag]]


@dataclass(frozen=True)
class Check:
    rule: Rule
    trigger: Literal["node", "call", "scope", "module"]
    keys: tuple[object, ...]
    run: Callable[..., Iterator[Any]]


def on_node(rule: Rule, *kinds: type[ast.AST]) -> Callable[[Callable[[Scope, Any], Flags]], Check]:
    """Run for each node of some kinds."""
    return lambda run: Check(rule, "node", kinds, run)


def on_call(
    rule: Rule, *names: str | Iterable[str]
) -> Callable[[Callable[[Scope, Call], Flags]], Check]:
    """Run for each call to one of some qualified names, however the call spells it.

    ".name" matches any function or method of that name, and "*" every call.
    """
    keys = {key for group in names for key in (group.split() if isinstance(group, str) else group)}
    return lambda run: Check(rule, "call", tuple(sorted(keys)), run)


def on_scope(rule: Rule) -> Callable[[Callable[[Scope], Flags]], Check]:
    """Run for each function, and for the top level."""
    return lambda run: Check(rule, "scope", (), run)


def on_module(rule: Rule) -> Callable[[Callable[[SemanticModel], UnitFlags]], Check]:
    """Run once for the file. It runs after every edit, so it must work from the model's `each`."""
    return lambda run: Check(rule, "module", (), run)


def any_receiver(methods: Iterable[str]) -> list[str]:
    """Patterns for `on_call` that match some methods of any object."""
    return [f".{method}" for method in methods]
