"""Which variables surely have a value at each statement, and which may yet be read.

The rules' control flow graph leaves out unlikely paths, so as to raise no false alarm. A
refactoring must allow for every path: here any statement may raise.
"""

import ast
from dataclasses import dataclass, replace
from functools import cached_property

from burnish.quality.refactoring.exits import LOOPS, loops_around
from burnish.quality.refactoring.mentions import Mentions, mentions_in, merged
from burnish.quality.semantic.conditions import TRIES, WITHS
from burnish.quality.semantic.tree import FUNCTIONS, Tree, label_of
from burnish.quality.semantic.words import table

Names = frozenset[str]
NO_NAMES: Names = frozenset()

# Any other context manager may swallow an exception.
_PROPAGATING = table("open closing atomic TemporaryDirectory NamedTemporaryFile ZipFile")
_READS_FRAME = table("locals vars dir eval exec _getframe currentframe")


@dataclass(frozen=True)
class Live:
    """The variables that may be read after each way out of a statement."""

    after: Names = NO_NAMES
    on_break: Names = NO_NAMES
    on_continue: Names = NO_NAMES
    on_raise: Names = NO_NAMES


def may_swallow(node: ast.With | ast.AsyncWith) -> bool:
    return any(label_of(item.context_expr) not in _PROPAGATING for item in node.items)


def blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    """Those right inside a statement, unless it is a definition."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return []
    clauses = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    blocks = (getattr(it, name, None) for it in clauses for name in ("body", "orelse", "finalbody"))
    return [block for block in blocks if block]


def _header(node: ast.stmt) -> Mentions:
    """What a statement mentions outside its blocks."""
    if isinstance(node, TRIES):
        found = mentions_in(*(handler.type for handler in node.handlers))
        found.writes.update(handler.name for handler in node.handlers if handler.name)
        return found
    if isinstance(node, ast.Match):
        return mentions_in(node.subject, *(it for c in node.cases for it in (c.pattern, c.guard)))
    if blocks_of(node):
        return mentions_in(
            *(it for it in ast.iter_child_nodes(node) if not isinstance(it, ast.stmt))
        )
    return mentions_in(node)


class Variables:
    """Of one function. Use it through `Tree.get`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.own: dict[ast.stmt, Mentions] = {}
        self.within: dict[ast.stmt, Mentions] = {}
        self.live: dict[ast.stmt, Live] = {}
        self._exposed: dict[ast.stmt, Names] = {}
        body = [self._gather(statement) for statement in tree.root.body]
        self.parameters = [it.arg for it in tree.all(ast.arg) if self._is_parameter(it)]
        everywhere = list(ast.walk(tree.root))
        declarations = (it for it in everywhere if isinstance(it, ast.Global | ast.Nonlocal))
        self.shared = frozenset(name for it in declarations for name in it.names)
        self.local = frozenset(self.parameters).union(*(it.writes for it in body))
        self._walk(tree.root.body, Live(), self.live)

    def _is_parameter(self, node: ast.arg) -> bool:
        return self.tree.parent(self.tree.parent(node) or node) is self.tree.root

    @cached_property
    def reads_its_frame(self) -> bool:
        """Whether the function may get at its variables by their names, as `locals()` does."""
        calls = self.tree.all(ast.Call)
        named = (it for it in calls if not (it.args and label_of(it) in ("vars", "dir")))
        queries = (it for it in calls if label_of(it) == "query" and "@" in ast.unparse(it))
        return any(label_of(it) in _READS_FRAME for it in named) or any(queries)

    def _gather(self, node: ast.stmt) -> Mentions:
        own = self.own[node] = _header(node)
        inner = [self._gather(it) for block in blocks_of(node) for it in block]
        self.within[node] = merged([own, *inner])
        return self.within[node]

    def needed(self, block: list[ast.stmt], after: Names = NO_NAMES) -> Names:
        """The names whose value before a block may be read in it or, of `after`, past it."""
        return self._walk(block, Live(after), None)

    def _walk(self, block: list[ast.stmt], live: Live, notes: dict[ast.stmt, Live] | None) -> Names:
        names = live.after
        for statement in reversed(block):
            here = Live(names, live.on_break, live.on_continue, live.on_raise)
            if notes is not None:
                notes[statement] = here
            names = self._before(statement, here, notes) | self.own[statement].reads | live.on_raise
        return names

    def _before(self, node: ast.stmt, live: Live, notes: dict[ast.stmt, Live] | None) -> Names:
        if isinstance(node, LOOPS):
            return self._loop(node, live, notes)
        if isinstance(node, TRIES):
            return self._try(node, live, notes)
        if isinstance(node, WITHS):
            caught = live.on_raise | live.after if may_swallow(node) else live.on_raise
            inner = self._walk(node.body, replace(live, on_raise=caught), notes)
            return (inner - self.own[node].sets) | caught
        if isinstance(node, ast.If | ast.Match):
            ways = [self._walk(block, live, notes) for block in blocks_of(node)]
            return (NO_NAMES if getattr(node, "orelse", None) else live.after).union(*ways)
        jumps = {ast.Break: live.on_break, ast.Continue: live.on_continue}
        if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
            return jumps.get(type(node), NO_NAMES)
        return live.after - self.own[node].sets

    def _loop(
        self,
        node: ast.For | ast.AsyncFor | ast.While,
        live: Live,
        notes: dict[ast.stmt, Live] | None,
    ) -> Names:
        own = self.own[node]
        if node not in self._exposed:
            self._exposed[node] = self.needed(node.body) - own.sets
        again = own.reads if isinstance(node, ast.While) else mentions_in(node.target).reads
        done = self._walk(node.orelse, live, notes)
        head = self._exposed[node] | again | done | live.after | live.on_raise
        if notes is not None:
            self._walk(node.body, Live(head, live.after, head, live.on_raise), notes)
        return head

    def _try(
        self, node: ast.Try | ast.TryStar, live: Live, notes: dict[ast.stmt, Live] | None
    ) -> Names:
        if node.finalbody:
            onward = live.after | live.on_break | live.on_continue | live.on_raise
            self._walk(node.finalbody, replace(live, after=onward), notes)
            # What is live on a raise is live at every statement, and so on every way out.
            read = self.needed(node.finalbody)
            live = replace(live, after=live.after | read, on_raise=live.on_raise | read)
        if isinstance(node, ast.TryStar):
            # Several handlers may run, and the later ones though an earlier one has raised.
            read = live.after | self.within[node].reads
            live = replace(live, after=read, on_raise=live.on_raise | read)
        caught = (self._walk(it.body, live, notes) - {it.name} for it in node.handlers)
        on_raise = live.on_raise.union(self.own[node].reads, *caught)
        after = self._walk(node.orelse, live, notes)
        return self._walk(node.body, replace(live, after=after, on_raise=on_raise), notes)

    def is_entangled(self, run: list[ast.stmt]) -> bool:
        """Whether a closure could tell if these statements had copies of their variables."""
        tree, whole = self.tree, self.mentioned_in(run)
        start, end = tree.position[run[0]], tree.end(run[-1])
        loops = loops_around(tree, run[0])[-1:]
        again, until = (tree.position[loops[0]], tree.end(loops[0])) if loops else (end, start)
        for node, own in self.own.items():
            is_outside = not start <= (at := tree.position[node]) < end
            if is_outside and at < until and own.captures & whole.writes:
                return True
            # The header of a `try` or `match` binds its names after its first block has run.
            is_later = at >= again or (is_outside and tree.end(node) > end)
            if is_later and own.writes & whole.captures:
                return True
        return False

    def mentioned_in(self, run: list[ast.stmt]) -> Mentions:
        return merged(self.within[it] for it in run)

    def mentioned_outside(self, run: list[ast.stmt]) -> Mentions:
        tree = self.tree
        inside = range(tree.position[run[0]], tree.end(run[-1]))
        return merged(own for it, own in self.own.items() if tree.position[it] not in inside)

    def orphaned_by(self, run: list[ast.stmt]) -> set[str]:
        """The names that the rest of the function reads and never sets: they would turn global."""
        rest = self.mentioned_outside(run)
        return rest.reads.difference(self.parameters, rest.writes)
