"""Each place where one name is written in a module, and the block that Python looks it up in."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from burnish.quality.semantic.tree import COMPREHENSIONS, FUNCTIONS
from burnish.quality.syntax.source import Source

# A "source" is what an import with `as` takes. An "export" is a string in `__all__`.
Role = Literal["binding", "use", "attribute", "keyword", "source", "export"]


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

    def start(of: Any = node) -> int:
        return source.byte_offset(of.lineno, of.col_offset)

    def end(of: Any = node) -> int:
        return source.byte_offset(of.end_lineno, of.end_col_offset)

    match node:
        # Before Python 3.12, a name in an f-string may be given the place of the whole string.
        case ast.Name(id=it) if it == name and source.text.startswith(name, start()):
            yield "binding" if isinstance(node.ctx, ast.Store) else "use", start()
        case ast.Attribute(attr=it) if it == name and source.text.endswith(name, 0, end()):
            yield "attribute", end() - len(name)
        case ast.keyword(arg=it) if it == name and source.text.startswith(name, start()):
            yield "keyword", start()
        case ast.alias():
            if node.name.partition(".")[0] == name:
                yield "source" if node.asname else "binding", start()
            if node.asname == name:
                yield "binding", end() - len(name)
        case ast.ExceptHandler(name=it) if it == name:
            yield "binding", end(node.type)
        case ast.MatchAs(name=it) | ast.MatchStar(name=it) if it == name:
            yield "binding", end() - len(name)
        case ast.MatchMapping(rest=it) if it == name:
            yield "binding", source.text.rfind(name, 0, end())
        case ast.Global(names) | ast.Nonlocal(names) if name in names:
            yield "use", start()
        case ast.Assign([ast.Name("__all__")], value) | ast.AugAssign(
            ast.Name("__all__"), _, value
        ):
            listed = (it for it in getattr(value, "elts", ()) if isinstance(it, ast.Constant))
            yield from (("export", start(it)) for it in listed if it.value == name)
        case ast.arg(arg=it) if it == name:
            yield "binding", start()
        case _ if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node.name == name:
            yield "binding", start()


def _children(node: Any, block: NameBlock) -> Iterator[tuple[ast.AST, NameBlock]]:
    """Decorators, defaults, annotations, bases and the first iterable are looked up outside."""
    if isinstance(node, ast.arguments):
        for child in ast.iter_child_nodes(node):
            yield child, block if isinstance(child, ast.arg) else block.parent or block
    elif isinstance(node, ast.arg):
        yield from ((child, block.parent or block) for child in ast.iter_child_nodes(node))
    elif isinstance(node, COMPREHENSIONS):
        inner, first = NameBlock(node, block), node.generators[0]
        yield first.iter, block
        rest = [first.target, *first.ifs, *ast.iter_child_nodes(node)]
        yield from ((child, inner) for child in rest if child is not first)
    elif isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef)):
        inner = NameBlock(node, block)
        own = {
            getattr(node, "args", None),
            *(node.body if type(node.body) is list else [node.body]),
        }
        yield from ((it, inner if it in own else block) for it in ast.iter_child_nodes(node))
    else:
        yield from ((child, block) for child in ast.iter_child_nodes(node))
