"""A function or a module's top level, with what is known of the rest of the file."""

import ast
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol, TypeVar

from burnish.index.summary import FunctionSummary
from burnish.quality.model.options import Thresholds
from burnish.quality.semantic.bindings import Binding, Bindings
from burnish.quality.semantic.tree import FUNCTIONS, Function, Tree

T = TypeVar("T")
K = TypeVar("K")

# How many assignments and calls a question about a value is followed through.
_DEPTH = 60


class Unknown(Enum):
    VALUE = "unknown"


UNKNOWN = Unknown.VALUE


@dataclass(frozen=True)
class Symbol:
    """What is known of a module-level name or of a class's attribute.

    `fixed` means built from literals alone. `size` is the length of a collection written out.
    `preset` holds the constant keywords of a `functools.partial`. `texts` are a compiled pattern,
    or the strings of a collection.
    """

    name: str = ""
    type: str = ""
    constant: object = UNKNOWN
    fixed: bool = False
    size: int | None = None
    preset: tuple[tuple[str, Any], ...] = ()
    texts: tuple[str, ...] = ()


class ModuleFacts(Protocol):
    """The only way in which a scope's analysis may depend on text outside it."""

    def symbol(self, name: str, /) -> Symbol | None: ...

    def attribute(self, qualified: str, /) -> Symbol | None: ...

    def summary(self, qualified: str, /) -> FunctionSummary | None: ...

    def starred(self, name: str, /) -> str: ...

    def project(self, query: Callable[..., T], name: str, /, *args: Hashable) -> T | None:
        """The index's answer on a qualified name. None if that cannot be the project's."""

    def flow(self, query: Callable[..., T], name: str, /, *args: Hashable) -> T | None:
        """The same. A file that is in no index answers for its own functions."""

    def knows(self, name: str, /) -> bool:
        """Whether a qualified name may lead into the project."""

    def has_project(self) -> bool: ...


class Scope:
    """`owner` is the class of a method, `outer` the function around a nested one."""

    def __init__(
        self,
        tree: Tree,
        facts: ModuleFacts,
        thresholds: Thresholds,
        owner: str = "",
        outer: "Scope | None" = None,
    ) -> None:
        self.tree = tree
        self.bindings = tree.get(Bindings)
        self.facts = facts
        self.thresholds = thresholds
        self.owner = owner
        self.outer = outer
        self.function: Function | None = tree.root if isinstance(tree.root, FUNCTIONS) else None
        self.name = self.function.name if self.function else ""
        around = f"{outer.qualified}.<locals>" if outer else owner
        self.qualified: str = f"{around}.{self.name}" if around else self.name
        self._memo: dict[object, Any] = {}
        self._depth = 0

    def get(self, analysis: Callable[["Scope"], T]) -> T:
        """The result of an analysis of this scope, computed once."""
        if analysis not in self._memo:
            self._memo[analysis] = analysis(self)
        result: T = self._memo[analysis]
        return result

    def ask(self, question: Callable[["Scope", K], T], subject: K, unknown: T) -> T:
        """A remembered answer; `unknown` where the question goes round in a circle or too deep."""
        key = (question, subject)
        if key not in self._memo:
            if self._depth > _DEPTH:
                return unknown
            self._memo[key] = unknown
            self._depth += 1
            self._memo[key] = question(self, subject)
            self._depth -= 1
        answer: T = self._memo[key]
        return answer

    def definitions(self, name: ast.Name) -> tuple["Scope", list[Binding]]:
        """The bindings that reach a name, here or in a function around this one."""
        found = self.bindings.reaching(name)
        scope = self
        while not found and scope.outer:
            scope = scope.outer
            found = scope.bindings.local.get(name.id, [])[-4:]
        return scope, found

    def follow(self, node: ast.expr) -> ast.expr:
        """The expression that a local name stands for, if it can stand for only one."""
        for _ in range(8):
            found = self.bindings.reaching(node) if isinstance(node, ast.Name) else []
            if len(found) != 1 or found[0].kind not in {"assign", "with"} or not found[0].value:
                break
            node = found[0].value
        return node

    def parameter(self, node: ast.AST | None) -> Binding | None:
        """The parameter that a name still holds."""
        found = self.bindings.reaching(node) if isinstance(node, ast.Name) else []
        return found[0] if len(found) == 1 and found[0].kind == "parameter" else None


def nested_trees(tree: Tree) -> list[Tree]:
    """The functions directly inside a function. Those of a module are units of their own."""
    if isinstance(tree.root, ast.Module):
        return []
    inner = (node for node in tree.all(*FUNCTIONS) if node is not tree.root)
    return [Tree(node, tree.lines) for node in inner if isinstance(node, FUNCTIONS)]


def captured_names(tree: Tree) -> frozenset[str]:
    """The names that functions inside this one mention."""
    names: set[str] = set()
    for nested in tree.get(nested_trees):
        names.update(name.id for name in nested.all(ast.Name))
        names |= nested.get(captured_names)
    return frozenset(names)


def with_nested(scope: Scope) -> list[Scope]:
    """The scope and every function inside it."""
    scopes = [scope]
    for tree in scope.tree.get(nested_trees):
        scopes += with_nested(Scope(tree, scope.facts, scope.thresholds, outer=scope))
    return scopes
