"""Each place where one name is written in a module, and the block that Python looks it up in."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from burnish.quality.semantic.tree import COMPREHENSIONS, FUNCTIONS, path_of
from burnish.quality.syntax.source import Source

# A "source" is what an import with `as` takes. An "export" is a string in `__all__`.
Role = Literal["binding", "use", "attribute", "keyword", "source", "export"]

_NAME_FIELDS: dict[type, str] = {
    ast.Name: "id",
    ast.Attribute: "attr",
    ast.keyword: "arg",
    ast.arg: "arg",
    ast.MatchMapping: "rest",
    **dict.fromkeys(
        (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name"
    ),
}


@dataclass(eq=False)
class NameBlock:
    """A module, class, function, lambda or comprehension, and what binds the name in it."""

    node: ast.AST
    parent: "NameBlock | None" = None
    bindings: list["Occurrence"] = field(default_factory=list)
    declared: type[ast.AST] | None = None

    def outwards(self) -> Iterator["NameBlock"]:
        yield self
        if self.parent:
            yield from self.parent.outwards()


@dataclass(eq=False)
class Occurrence:
    """`holder` is the node's parent, such as a keyword's call."""

    start: int
    role: Role
    node: Any
    holder: Any
    block: NameBlock

    @property
    def home(self) -> NameBlock:
        """The block whose variable this is. The module, if none binds it."""
        *inner, module = self.block.outwards()
        for block in inner:
            if block.declared is ast.Global:
                break
            if block.bindings and not block.declared and self._sees(block):
                return block
        return module

    def _sees(self, block: NameBlock) -> bool:
        """Only a class's own body sees its names, and only once they are bound."""
        if not isinstance(block.node, ast.ClassDef):
            return True
        first = block.bindings[0].node.lineno
        return block is self.block and (self.role == "binding" or self.node.lineno > first)


def occurrences(tree: ast.Module, source: Source, name: str) -> list[Occurrence]:
    """In the order of the text. Only the statements that hold the name are walked."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = {source.position(it.start())[0] for it in word.finditer(source.text)}
    found = []
    pending: list[tuple[Any, Any, NameBlock]] = [(tree, None, NameBlock(tree))]
    while pending:
        node, holder, block = pending.pop()
        if isinstance(node, ast.stmt) and lines.isdisjoint(_lines_of(node)):
            continue
        for role, start in _written(node, name, source):
            if match := word.search(source.text, start):
                found.append(_noted(Occurrence(match.start(), role, node, holder, block)))
        pending += reversed([(child, node, its) for child, its in _children(node, block)])
    return sorted(found, key=lambda it: it.start)


def _lines_of(node: ast.stmt) -> range:
    first = min(it.lineno for it in [node, *getattr(node, "decorator_list", ())])
    return range(first, (node.end_lineno or first) + 1)


def _noted(found: Occurrence) -> Occurrence:
    if isinstance(found.node, ast.Global | ast.Nonlocal):
        found.block.declared = type(found.node)
    elif found.role == "binding":
        if isinstance(found.holder, ast.NamedExpr):
            outer = found.block.outwards()
            found.block = next(it for it in outer if not isinstance(it.node, COMPREHENSIONS))
        found.block.bindings.append(found)
    return found


def _written(node: Any, name: str, source: Source) -> Iterator[tuple[Role, int]]:
    """The name's roles in a node, each with an offset from which it is the next such word."""
    if isinstance(node, ast.alias):
        if node.name.partition(".")[0] == name:
            yield "source" if node.asname else "binding", start_of(source, node)
        if node.asname == name:
            yield "binding", end_of(source, node) - len(name)
    elif isinstance(node, ast.Global | ast.Nonlocal) and name in node.names:
        yield "use", start_of(source, node)
    elif isinstance(node, ast.Assign | ast.AugAssign):
        yield from (("export", start_of(source, it)) for it in _exported(node, name))
    elif getattr(node, _NAME_FIELDS.get(type(node), ""), None) == name:
        yield from _named(node, name, source)


def _named(node: Any, name: str, source: Source) -> Iterator[tuple[Role, int]]:
    start, end = start_of(source, node), end_of(source, node)
    role: Role = "binding"
    match node:
        case ast.Name(ctx=ast.Load() | ast.Del()):
            role = "use"
        case ast.Attribute():
            role, start = "attribute", end - len(name)
        case ast.keyword():
            role = "keyword"
        case ast.ExceptHandler():
            start = end_of(source, node.type)
        case ast.MatchAs() | ast.MatchStar() | ast.MatchMapping():
            start = source.text.rfind(name, 0, end)
    # Before Python 3.12, a name in an f-string may be given the place of the whole string.
    if not isinstance(node, ast.expr | ast.keyword) or source.text.startswith(name, start):
        yield role, start


def _exported(node: ast.Assign | ast.AugAssign, name: str) -> list[ast.Constant]:
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    listed = getattr(node.value, "elts", ()) if path_of(target) == "__all__" else ()
    return [it for it in listed if isinstance(it, ast.Constant) and it.value == name]


def start_of(source: Source, node: Any) -> int:
    return source.byte_offset(node.lineno, node.col_offset)


def end_of(source: Source, node: Any) -> int:
    return source.byte_offset(node.end_lineno, node.end_col_offset)


def _children(node: Any, block: NameBlock) -> list[tuple[ast.AST, NameBlock]]:
    """Decorators, defaults, annotations, bases and the first iterable are looked up outside."""
    children = list(ast.iter_child_nodes(node))
    inner = outer = block
    inside: set[ast.AST] = set()
    if isinstance(node, ast.arguments | ast.arg):
        outer, inside = block.parent or block, {it for it in children if isinstance(it, ast.arg)}
    elif isinstance(node, COMPREHENSIONS):
        first = node.generators[0]
        children.remove(first)
        children += ast.iter_child_nodes(first)
        inner, inside = NameBlock(node, block), set(children) - {first.iter}
    elif isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef)):
        body = node.body if isinstance(node.body, list) else [node.body]
        inner, inside = NameBlock(node, block), {getattr(node, "args", node), *body}
    return [(it, inner if it in inside else outer) for it in children]
