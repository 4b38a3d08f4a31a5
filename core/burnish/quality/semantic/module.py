"""A whole file: its units, and the facts that pass between them.

Facts come in two layers, so that none depends on itself. Module-level names depend on the top
level alone. Attributes and function summaries depend on one unit and on module-level names. A
unit's findings depend on both, and on the project's index. Each use of a fact is recorded, so a
unit whose text and facts are unchanged need not be analysed again.
"""

import ast
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from burnish.index.project import Neighbours
from burnish.index.summary import FunctionSummary
from burnish.quality.model.options import Thresholds
from burnish.quality.semantic.scope import UNKNOWN, Scope, Symbol
from burnish.quality.semantic.summaries import attributes_of, merged, summarise, symbol_from
from burnish.quality.semantic.tree import Tree
from burnish.quality.semantic.units import Unit

T = TypeVar("T")


class Recorded:
    """A view of a module's facts that remembers each answer."""

    def __init__(
        self, module: "SemanticModel", *, names: bool = True, members: bool = True
    ) -> None:
        self._module = module
        self._names = names
        self._members = members
        self._answers: dict[tuple[str, Hashable], Any] = {}

    def _ask(self, question: str, subject: Hashable) -> Any:
        key = (question, subject)
        if key not in self._answers:
            self._answers[key] = getattr(self._module, question)(subject)
        return self._answers[key]

    def symbol(self, name: str) -> Symbol | None:
        return self._ask("symbol", name) if self._names else None

    def attribute(self, qualified: str) -> Symbol | None:
        return self._ask("attribute", qualified) if self._members else None

    def summary(self, qualified: str) -> FunctionSummary | None:
        return self._ask("summary", qualified) if self._members else None

    def starred(self, name: str) -> str:
        return str(self._ask("starred", name))

    def project(self, query: Callable[..., T], name: str, *args: Hashable) -> T | None:
        return self._ask("project", (query, name, *args)) if self._members else None

    def flow(self, query: Callable[..., T], name: str, *args: Hashable) -> T | None:
        return self._ask("flow", (query, name, *args)) if self._members else None

    def knows(self, name: str) -> bool:
        return self._members and bool(self._ask("knows", name.partition(".")[0] + "."))

    def has_project(self) -> bool:
        return self._members and bool(self._ask("has_project", None))

    def carry_over(self, module: "SemanticModel") -> bool:
        """Turn to another version of the file, and say whether all answers still hold."""
        self._module = module
        answers = self._answers.items()
        return all(getattr(module, ask)(subject) == was for (ask, subject), was in answers)


def declared_globals(tree: Tree) -> frozenset[str]:
    return frozenset(name for node in tree.all(ast.Global) for name in node.names)


def classes_of(tree: Tree) -> dict[str, ast.ClassDef]:
    """The classes of the top level, by qualified name."""
    found = {}
    for node in tree.all(ast.ClassDef):
        outer = [c.name for c in tree.around(node, _is_class) if isinstance(c, ast.ClassDef)]
        found[".".join([*reversed(outer), node.name])] = node
    return found


def _is_class(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, ast.ClassDef)


class SemanticModel:
    """`known` holds the qualified names that a `from x import *` might have brought in."""

    def __init__(
        self,
        units: Sequence[Unit],
        thresholds: Thresholds,
        known: frozenset[str],
        earlier: "SemanticModel | None" = None,
        neighbours: Neighbours | None = None,
    ) -> None:
        self._neighbours = neighbours
        self.units = units
        self.top = units[0]
        self.thresholds = thresholds
        self.classes = self.top.tree.get(classes_of)
        self.methods: dict[str, list[Unit]] = {}
        self.functions: dict[str, list[Unit]] = {}
        for unit in units[1:]:
            self.methods.setdefault(unit.owner, []).append(unit)
            self.functions.setdefault(unit.qualified, []).append(unit)
        self.rebound = {name for unit in units for name in unit.tree.get(declared_globals)}
        self._known = known
        self._symbols: dict[str, Symbol | None] = {}
        self._attributes: dict[str, dict[str, list[Symbol]]] = {}
        self._scopes: dict[Unit, tuple[Scope, Recorded]] = {}
        for unit in units:
            kept = earlier._scopes.get(unit) if earlier else None
            if not kept or not (unit is self.top or kept[1].carry_over(self)):
                facts = Recorded(self, names=unit is not self.top, members=False)
                kept = Scope(unit.tree, facts, thresholds, unit.owner), facts
            self._scopes[unit] = kept
        self._scopes[self.top][1].carry_over(self)

    def scope(self, unit: Unit) -> Scope:
        """The unit, knowing only of module-level names."""
        return self._scopes[unit][0]

    def each(self, analysis: Callable[[Scope], T], owner: str | None = None) -> dict[Unit, T]:
        """An analysis of every unit or of one class's methods. Unchanged units remember theirs."""
        units = self.units if owner is None else self.methods.get(owner, [])
        return {unit: self._scopes[unit][0].get(analysis) for unit in units}

    def symbol(self, name: str) -> Symbol | None:
        if name not in self._symbols:
            top = self.scope(self.top)
            bindings = tuple(top.bindings.local.get(name, ())[:8])
            symbol = top.ask(symbol_from, bindings, Symbol()) if bindings else None
            if name in self.rebound:
                symbol = replace(symbol or Symbol(), constant=UNKNOWN, fixed=False, size=None)
            self._symbols[name] = symbol
        return self._symbols[name]

    def attribute(self, qualified: str) -> Symbol | None:
        owner, _, name = qualified.rpartition(".")
        if owner not in self.classes:
            return None
        if owner not in self._attributes:
            self._attributes[owner] = self._attributes_of(owner)
        symbols = self._attributes[owner].get(name)
        return merged(symbols) if symbols else None

    def _attributes_of(self, owner: str) -> dict[str, list[Symbol]]:
        top = self.scope(self.top)
        found = {
            name: [top.ask(symbol_from, tuple(bindings[:8]), Symbol())]
            for name, bindings in top.bindings.inner.get(self.classes[owner], {}).items()
            if bindings[0].kind != "define"
        }
        for assigned in self.each(attributes_of, owner).values():
            for name, symbols in assigned.items():
                found.setdefault(name, []).extend(symbols[:8])
        return {name: [merged(symbols)] for name, symbols in found.items()}

    def summary(self, qualified: str) -> FunctionSummary | None:
        units = self.functions.get(qualified, [])
        return self.scope(units[0]).get(summarise) if len(units) == 1 else None

    def starred(self, name: str) -> str:
        candidates = (f"{module}.{name}" for module in self.scope(self.top).bindings.stars)
        return next((candidate for candidate in candidates if candidate in self._known), "")

    def project(self, question: tuple[Any, ...]) -> object:
        return self._neighbours and self._neighbours.project(*question)

    def flow(self, question: tuple[Any, ...]) -> object:
        return self._neighbours and self._neighbours.flow(*question)

    def knows(self, name: str) -> bool:
        view = self._neighbours.view if self._neighbours else None
        return bool(view and view.knows(name))

    def has_project(self, _subject: None) -> bool:
        return bool(self._neighbours and self._neighbours.view)
