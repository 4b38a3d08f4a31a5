"""Where a scope's names get their values, and which of those values reach a use."""

import ast
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from burnish.quality.semantic.tree import COMPREHENSIONS, FUNCTIONS, Tree

Kind = Literal[
    "assign", "augment", "unpack", "item", "with", "parameter", "import", "define", "other"
]

# More candidates than this say nothing definite, and would make long functions quadratic.
_MOST = 8


@dataclass(eq=False, slots=True)
class Binding:
    """`value` is what was assigned, unpacked, iterated or entered, or a parameter's default.

    The binding takes effect at position `start`, and has surely happened from there to `sure_to`.
    """

    name: str
    kind: Kind
    node: ast.AST
    value: ast.expr | None = None
    annotation: ast.expr | None = None
    imported: str = ""
    start: int = 0
    sure_to: int = 0


def is_loop_body(parent: ast.AST, field: str) -> bool:
    return field == "body" and isinstance(parent, ast.For | ast.AsyncFor | ast.While)


def _has_own_names(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, (*COMPREHENSIONS, ast.Lambda, ast.ClassDef))


class Bindings:
    """Names bound by a comprehension, a lambda or a class body are kept apart, in `inner`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.local: dict[str, list[Binding]] = {}
        self.inner: dict[ast.AST, dict[str, list[Binding]]] = {}
        self.reads: dict[str, list[ast.Name]] = defaultdict(list)
        self.stars: list[str] = []
        self.declared = {name for node in tree.all(ast.Global) for name in node.names}
        self.declared |= {name for node in tree.all(ast.Nonlocal) for name in node.names}
        self._reaching: dict[ast.Name, list[Binding]] = {}
        for name in tree.all(ast.Name):
            if isinstance(name.ctx, ast.Store):
                self._store(name)
            else:
                self.reads[name.id].append(name)
        for arguments in tree.all(ast.arguments):
            self._parameters(arguments)
        for alias in tree.all(ast.alias):
            self._import(alias)
        self._definitions()
        for bindings in self.local.values():
            bindings.sort(key=_start)

    def _add(self, binding: Binding, owner: ast.AST | None = None) -> None:
        owner = owner or next(self.tree.around(binding.node, _has_own_names), None)
        if isinstance(self.tree.parent(binding.node), ast.NamedExpr):
            owner = None
        names = self.local if owner is None else self.inner.setdefault(owner, {})
        names.setdefault(binding.name, []).append(binding)

    def _after(self, binding: Binding, done: ast.AST) -> None:
        """Add a binding that holds once `done` has run, to the end of its block."""
        tree = self.tree
        binding.start = tree.end(done)
        statement = tree.statement(done)
        if statement is not tree.root:
            binding.sure_to = tree.end(tree.block(statement)[-1])
        self._add(binding)

    def _store(self, name: ast.Name) -> None:
        target: ast.AST = name
        while isinstance(parent := self.tree.parent(target), ast.Tuple | ast.List | ast.Starred):
            target = parent
        match parent:
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                paired = value if target is name else _paired(name, target, value)
                kind: Kind = "assign" if paired else "unpack"
                self._after(Binding(name.id, kind, name, paired or value), parent)
            case ast.AnnAssign():
                kind = "assign" if parent.value else "other"
                self._after(Binding(name.id, kind, name, parent.value, parent.annotation), parent)
            case ast.AugAssign():
                self._after(Binding(name.id, "augment", name, parent.value), parent)
            case ast.For() | ast.AsyncFor():
                start, end = self.tree.end(parent.iter), self.tree.end(parent.body[-1])
                self._add(Binding(name.id, "item", name, parent.iter, start=start, sure_to=end))
            case ast.comprehension():
                self._add(Binding(name.id, "item", name, parent.iter))
            case ast.withitem():
                kind = "with" if target is name else "unpack"
                self._after(Binding(name.id, kind, name, parent.context_expr), parent)
            case _:
                self._after(Binding(name.id, "other", name), name)

    def _parameters(self, arguments: ast.arguments) -> None:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults: dict[ast.arg, ast.expr | None] = dict(
            zip(reversed(positional), reversed(arguments.defaults), strict=False)
        )
        defaults.update(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
        for arg in [*positional, *arguments.kwonlyargs]:
            self._add(Binding(arg.arg, "parameter", arg, defaults.get(arg), arg.annotation))
        for rest in filter(None, (arguments.vararg, arguments.kwarg)):
            self._add(Binding(rest.arg, "parameter", rest))

    def _import(self, alias: ast.alias) -> None:
        statement = self.tree.parent(alias)
        name = alias.asname or alias.name.partition(".")[0]
        imported = alias.name if alias.asname else name
        if isinstance(statement, ast.ImportFrom):
            module = "." * statement.level + (statement.module or "")
            if alias.name == "*":
                self.stars.append(module)
                return
            imported = f"{module}.{alias.name}" if statement.module else module + alias.name
        self._after(Binding(name, "import", alias, imported=imported), alias)

    def _definitions(self) -> None:
        tree = self.tree
        for node in (*tree.all(*FUNCTIONS), *tree.all(ast.ClassDef)):
            if node is not tree.root and isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                self._after(Binding(node.name, "define", node), node)
        for holder in tree.all(ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping):
            if name := getattr(holder, "name", None) or getattr(holder, "rest", None):
                start, end = tree.position[holder], tree.end(holder)
                self._add(Binding(name, "other", holder, start=start, sure_to=end))

    def owned(self, name: ast.Name) -> list[Binding]:
        """The name's bindings in a comprehension, lambda or class body around it."""
        if self.inner:
            for owner in self.tree.around(name, _has_own_names):
                found = self.inner.get(owner, {}).get(name.id)
                if found and not (found[0].value and self.tree.inside(name, found[0].value)):
                    return found[-_MOST:]
        return []

    def reaching(self, name: ast.Name) -> list[Binding]:
        """The bindings whose value the name may hold here, latest first."""
        if name.id not in self.local and not self.inner:
            return []
        if name not in self._reaching:
            self._reaching[name] = self.owned(name) or self._search(name)
        return self._reaching[name]

    def _search(self, name: ast.Name) -> list[Binding]:
        bindings = self.local.get(name.id)
        if not bindings:
            return []
        tree = self.tree
        here = tree.position[name]
        split = bisect_right(bindings, here, key=_start)
        found = []
        for binding in reversed(bindings[max(0, split - _MOST) : split]):
            found.append(binding)
            if here < binding.sure_to and binding.kind != "augment":
                break
        if split < len(bindings):
            earliest = found[-1].start if found else 0
            loops = [n for n in tree.around(name, is_loop_body) if tree.position[n] >= earliest]
            end = tree.end(loops[-1]) if loops else 0
            found += [b for b in bindings[split : split + _MOST] if b.start <= end]
        return found


def _start(binding: Binding) -> int:
    return binding.start


def _paired(name: ast.Name, target: ast.AST, value: ast.expr) -> ast.expr | None:
    """The name's value in `a, b = x, y`."""
    if not isinstance(target, ast.Tuple | ast.List) or not isinstance(value, ast.Tuple | ast.List):
        return None
    if len(target.elts) != len(value.elts) or len(target.elts) > 4 * _MOST:
        return None
    return value.elts[target.elts.index(name)] if name in target.elts else None
