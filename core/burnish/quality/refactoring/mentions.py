"""The names that a piece of a function reads and sets."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from burnish.quality.semantic.tree import COMPREHENSIONS, FUNCTIONS, label_of
from burnish.quality.semantic.words import table

# These are done with a generator or a `key` by the time that they return.
_CONSUMERS = table("all any sum min max sorted sort list tuple set frozenset dict join extend next")


@dataclass
class Mentions:
    """`sets` surely get a value, `writes` may. `captures` may be read at any later time."""

    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    captures: set[str] = field(default_factory=set)

    def bind(self, name: str) -> None:
        self.sets.add(name)
        self.writes.add(name)


def merged(parts: Iterable[Mentions]) -> Mentions:
    """Of code of which any part may be skipped, so that nothing is surely set."""
    whole = Mentions()
    for part in parts:
        whole.reads |= part.reads
        whole.writes |= part.writes
        whole.captures |= part.captures
    return whole


def mentions_in(*nodes: ast.AST | None) -> Mentions:
    """Of simple statements, definitions, expressions and patterns."""
    found = Mentions()
    for node in filter(None, nodes):
        _visit(node, found)
    return found


def _visit(node: ast.AST, found: Mentions) -> None:
    if isinstance(node, ast.Name):
        (found.bind if isinstance(node.ctx, ast.Store) else found.reads.add)(node.id)
        found.writes.update([node.id] if isinstance(node.ctx, ast.Del) else [])
    elif isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda, *COMPREHENSIONS)):
        _inner_scope(node, found, is_consumed=False)
    else:
        for child in _special(node, found):
            _visit(child, found)


def _special(node: ast.AST, found: Mentions) -> Iterator[ast.AST]:
    """Note what a node itself does to names, and give the children that are left to visit."""
    match node:
        case ast.NamedExpr(target=target, value=value):
            found.writes.add(target.id)
            return iter([value])
        case ast.AnnAssign(target=ast.Name(id=name), value=None):
            found.writes.add(name)
            return iter(())
        case ast.AugAssign(target=ast.Name(id=name)):
            found.reads.add(name)
        case ast.alias():
            found.bind(node.asname or node.name.partition(".")[0])
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            found.writes.add(name)
        case ast.MatchMapping(rest=str(name)):
            found.writes.add(name)
        case ast.Call() if label_of(node) in _CONSUMERS:
            return _consumed(node, found)
    return ast.iter_child_nodes(node)


def _consumed(call: ast.Call, found: Mentions) -> Iterator[ast.AST]:
    keys = {it.value for it in call.keywords if it.arg == "key"}
    for child in (call.func, *call.args, *(it.value for it in call.keywords)):
        if isinstance(child, ast.Lambda if child in keys else ast.GeneratorExp):
            _inner_scope(child, found, is_consumed=True)
        else:
            yield child


def _inner_scope(node: ast.AST, found: Mentions, *, is_consumed: bool) -> None:
    """Any name that is not plainly the inner scope's own counts as the function's."""
    inner = mentions_in(*ast.iter_child_nodes(node))
    own, outside = _own_names(node, inner)
    free = (inner.reads - own) | outside.reads
    found.reads |= free
    is_lazy = not (is_consumed or isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp))
    found.captures |= free if is_lazy else (inner.captures - own) | outside.captures
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        found.bind(node.name)
    found.writes |= (
        inner.writes - inner.sets if isinstance(node, COMPREHENSIONS) else outside.writes
    )


def _own_names(node: ast.AST, inner: Mentions) -> tuple[set[str], Mentions]:
    """The names that a scope binds, and the mentions in its parts that run outside it."""
    if isinstance(node, COMPREHENSIONS):
        targets = mentions_in(*(clause.target for clause in node.generators))
        return targets.sets, mentions_in(node.generators[0].iter)
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        parameters = {it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)}
        outside = [node.args, getattr(node, "returns", None), *getattr(node, "decorator_list", ())]
        in_defaults = any(isinstance(it, ast.Lambda) for it in ast.walk(node.args))
        has_class = any(isinstance(it, ast.ClassDef) for it in ast.walk(node))
        own = set() if in_defaults else parameters
        return own | (set() if has_class else inner.sets), mentions_in(*outside)
    return set(), Mentions()
