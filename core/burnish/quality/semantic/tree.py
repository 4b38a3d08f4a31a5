"""One walk over a function or a module, indexed so that later questions need no other."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
COLLECTIONS = (ast.List, ast.Tuple, ast.Set)

N = TypeVar("N", bound=ast.AST)
T = TypeVar("T")

_NOT_CHILDREN = frozenset({"ctx", "op", "ops", "id", "attr", "kind", "type_comment", "conversion"})


@cache
def child_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    if kind is ast.Constant:
        return ()
    return tuple(name for name in reversed(kind._fields) if name not in _NOT_CHILDREN)


class Tree:
    """The nodes of one scope in source order. A function inside it is a leaf.

    A node's descendants follow it without a gap, so "inside" is a comparison of two numbers.
    """

    def __init__(self, root: ast.Module | Function, lines: Mapping[int, str]) -> None:
        self.root = root
        self.lines = lines
        self.nodes: list[ast.AST] = []
        self.position: dict[ast.AST, int] = {}
        self._parents: list[int] = []
        self._fields: list[str] = []
        self._kinds: dict[type[ast.AST], list[int]] = defaultdict(list)
        self._memo: dict[object, Any] = {}
        self._climbs: dict[object, dict[int, ast.AST | None]] = {}
        self._walk()
        self._ends = list(range(1, len(self.nodes) + 1))
        ends, parents = self._ends, self._parents
        for index in range(len(ends) - 1, 0, -1):
            if ends[index] > ends[parents[index]]:
                ends[parents[index]] = ends[index]

    def _walk(self) -> None:
        stack: list[tuple[ast.AST, int, str]] = [(self.root, -1, "")]
        while stack:
            node, parent, field = stack.pop()
            index = self.position[node] = len(self.nodes)
            self.nodes.append(node)
            self._parents.append(parent)
            self._fields.append(field)
            kind: type = type(node)
            self._kinds[kind].append(index)
            if index and kind in FUNCTIONS:
                continue
            for name in child_fields(kind):
                value = getattr(node, name, None)
                if type(value) is list:
                    stack += [(v, index, name) for v in reversed(value) if isinstance(v, ast.AST)]
                elif isinstance(value, ast.AST):
                    stack.append((value, index, name))

    def get(self, analysis: Callable[["Tree"], T]) -> T:
        """The result of an analysis of this tree, computed once."""
        if analysis not in self._memo:
            self._memo[analysis] = analysis(self)
        result: T = self._memo[analysis]
        return result

    def forget(self, analysis: Callable[["Tree"], object]) -> None:
        """Free the result of an analysis, and the answers to climbs."""
        self._memo.pop(analysis, None)
        self._climbs.clear()

    def all(self, *kinds: type[N]) -> list[N]:
        nodes: list[Any] = self.nodes
        return [nodes[index] for kind in kinds for index in self._kinds.get(kind, ())]

    def find(self, top: ast.AST, *kinds: type[N]) -> list[N]:
        """The nodes of some kinds in `top`, itself included."""
        start = self.position.get(top)
        if start is None:
            return []
        nodes: list[Any] = self.nodes
        found: list[N] = []
        for kind in kinds:
            if indexes := self._kinds.get(kind):
                low, high = bisect_left(indexes, start), bisect_left(indexes, self._ends[start])
                found += [nodes[index] for index in indexes[low:high]]
        return found

    def walk(self, top: ast.AST) -> list[ast.AST]:
        start = self.position.get(top)
        return [top] if start is None else self.nodes[start : self._ends[start]]

    def end(self, node: ast.AST) -> int:
        """The position after the node's last descendant."""
        return self._ends[self.position[node]]

    def size(self, node: ast.AST) -> int:
        return self.end(node) - self.position[node]

    def inside(self, node: ast.AST, top: ast.AST) -> bool:
        start = self.position[top]
        return start <= self.position[node] < self._ends[start]

    def parent(self, node: ast.AST) -> ast.AST | None:
        index = self.position.get(node)
        return self.nodes[self._parents[index]] if index else None

    def field(self, node: ast.AST) -> str:
        """The field of its parent that holds the node, such as "body" or "test"."""
        return self._fields[self.position[node]]

    def block(self, statement: ast.AST) -> list[ast.stmt]:
        """The statement and its siblings."""
        block: list[ast.stmt] = getattr(self.parent(statement), self.field(statement))
        return block

    def following(self, statement: ast.AST, limit: int = 12) -> Iterator[ast.AST]:
        """The next statements of the same block."""
        start = index = self.position[statement]
        for _ in range(limit):
            index = self._ends[index]
            if index == len(self.nodes) or self._parents[index] != self._parents[start]:
                return
            if self._fields[index] != self._fields[start]:
                return
            yield self.nodes[index]

    def climb(self, node: ast.AST, stops: Callable[[ast.AST, str], bool]) -> ast.AST | None:
        """The nearest of the node and its ancestors for which `stops(its parent, its field)`.

        Answers are remembered for the whole way up, so all the climbs of a tree take linear time.
        """
        known = self._climbs.setdefault(stops, {})
        index = self.position.get(node, 0)
        way = []
        while index and index not in known:
            if stops(self.nodes[self._parents[index]], self._fields[index]):
                known[index] = self.nodes[index]
                break
            way.append(index)
            index = self._parents[index]
        found = known.get(index)
        for step in way:
            known[step] = found
        return found

    def around(
        self, node: ast.AST, stops: Callable[[ast.AST, str], bool], limit: int = 24
    ) -> Iterator[ast.AST]:
        """The ancestors that `stops`, innermost first."""
        for _ in range(limit):
            child = self.climb(node, stops)
            parent = child and self.parent(child)
            if parent is None:
                return
            yield parent
            node = parent

    def statement(self, node: ast.AST) -> ast.AST:
        """The innermost statement that holds the node."""
        if isinstance(node, ast.stmt):
            return node
        return next(self.around(node, _is_statement), self.root)

    def text(self, node: ast.expr | ast.stmt) -> str:
        """The source of a node, or "" if it takes several lines."""
        if node not in self.position or node.lineno != node.end_lineno:
            return ""
        line = self.lines.get(node.lineno, "").encode(errors="replace")
        return line[node.col_offset : node.end_col_offset].decode(errors="replace")

    def quote(self, node: ast.expr | ast.stmt) -> str:
        """A short way to name a node in a message."""
        text = self.text(node)
        return f"`{text}`" if 0 < len(text) <= 50 and "`" not in text else "this value"


def _is_statement(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, ast.stmt)


def path_of(node: ast.AST | None) -> str:
    """ "self.items" for that expression, and "" for anything but a name and its attributes."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def own_members(tree: Tree) -> frozenset[str]:
    """The attributes and methods of `self` that a function mentions."""
    return frozenset(a.attr for a in tree.all(ast.Attribute) if path_of(a.value) == "self")


def label_of(node: ast.AST | None) -> str:
    """What the code calls a value: a name, an attribute, a constant key or a function's name."""
    if isinstance(node, ast.Await):
        node = node.value
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Subscript):
        node = node.slice
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def is_filler(statement: ast.AST) -> bool:
    """Whether a statement does nothing: `pass`, `...` or a docstring."""
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def effective(block: list[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in block if not is_filler(statement)]


def ladder(first: ast.If) -> list[ast.If]:
    """An `if` and each of its `elif`s."""
    rungs = [first]
    while len(rest := rungs[-1].orelse) == 1 and isinstance(rest[0], ast.If):
        rungs.append(rest[0])
    return rungs


def is_elif(tree: Tree, node: ast.AST) -> bool:
    """Whether the node is an `if` that is all of another's `else`."""
    parent = tree.parent(node)
    return isinstance(node, ast.If) and isinstance(parent, ast.If) and parent.orelse == [node]
