"""Two questions about a function's variables, answered over its control flow graph.

Sets of variables are the bits of an integer.
"""

import ast
from collections.abc import Iterator

from burnish.quality.semantic.bindings import Bindings
from burnish.quality.semantic.flow import FlowNode, Graph, may_exit
from burnish.quality.semantic.scope import captured_names
from burnish.quality.semantic.tree import Tree


class _Uses:
    """What each step reads and sets, of the variables that only this function touches."""

    def __init__(self, tree: Tree, names: list[str]) -> None:
        bindings, self.graph = tree.get(Bindings), tree.get(Graph)
        self.bits = {name: 1 << index for index, name in enumerate(names)}
        declared = {node.target for node in tree.all(ast.AnnAssign) if node.value is None}
        sets = {
            b.node: self.bits[name]
            for name in names
            for b in bindings.local[name]
            if b.node not in declared
        }
        reads = _reads_of(bindings, self.bits)
        self.reads: dict[FlowNode, list[ast.Name]] = {}
        self.sets: dict[FlowNode, int] = {}
        for step in self.graph.steps:
            nodes = [node for part in step.parts for node in tree.walk(part)]
            self.reads[step] = [reads[node] for node in nodes if node in reads]
            self.sets[step] = sum(
                {sets[node] for node in (step.node, *nodes) if node and node in sets}
            )


def _reads_of(bindings: Bindings, names: dict[str, int]) -> dict[ast.AST, ast.Name]:
    """The places where some variables are read; `x += 1` is one."""
    reads = [r for name in names for r in bindings.reads.get(name, ()) if not bindings.owned(r)]
    targets = [node.target for node in bindings.tree.all(ast.AugAssign)]
    reads += [target for target in targets if isinstance(target, ast.Name) and target.id in names]
    return {read: read for read in reads}


def _private_names(tree: Tree) -> list[str]:
    bindings = tree.get(Bindings)
    shared = bindings.declared | tree.get(captured_names)
    return [name for name in bindings.local if name not in shared]


def unbound_reads(tree: Tree) -> Iterator[ast.Name]:
    """The reads that some path reaches before the variable has a value."""
    bindings = tree.get(Bindings)
    names = [name for name in _private_names(tree) if not _plainly_bound(bindings, name)]
    if not names:
        return
    uses = _Uses(tree, names)
    for step, state in _unset_before(uses).items():
        # `:=` may set a variable earlier in the very step that reads it.
        walrus = state and any(tree.find(part, ast.NamedExpr) for part in step.parts)
        doubtful = state & ~uses.sets[step] if walrus else state
        if not isinstance(step.node, ast.match_case):
            yield from (read for read in uses.reads[step] if doubtful & uses.bits[read.id])


def _unset_before(uses: _Uses) -> dict[FlowNode, int]:
    """For each step, the variables that some path to it has not set."""
    unset = {uses.graph.entry: (1 << len(uses.bits)) - 1}
    work = [uses.graph.entry]
    while work:
        step = work.pop()
        ways = [(way, unset[step] & ~uses.sets[step]) for way in step.next]
        if may_exit(step.node):
            ways.clear()
        for way, state in [*ways, *([(step.failure, unset[step])] if step.failure else [])]:
            if state & ~unset.get(way, 0):
                unset[way] = state | unset.get(way, 0)
                work.append(way)
    return unset


def _plainly_bound(bindings: Bindings, name: str) -> bool:
    """Whether the first binding surely comes before every read, as it does for most variables."""
    first, reads = bindings.local[name][0], bindings.reads.get(name)
    if first.kind == "augment":
        return False
    if first.kind == "parameter" or not reads:
        return True
    position = bindings.tree.position
    return first.start <= position[reads[0]] and position[reads[-1]] < first.sure_to


def dead_stores(tree: Tree) -> Iterator[tuple[ast.Name, ast.Assign | ast.AugAssign]]:
    """The assignments whose value nothing reads, to variables that are read somewhere."""
    bindings = tree.get(Bindings)
    names = [n for n in _private_names(tree) if len(bindings.local[n]) > 1 and n in bindings.reads]
    if not names:
        return
    uses = _Uses(tree, names)
    live = _live_before(uses)
    needed: dict[ast.AST | None, int] = {}
    for step in uses.graph.steps:
        for way in step.next:
            needed[step.node] = needed.get(step.node, 0) | live[way]
    for node, state in needed.items():
        match node:
            case (
                ast.Assign(targets=[ast.Name() as name]) | ast.AugAssign(target=ast.Name() as name)
            ) if uses.bits.get(name.id, 0) & ~state:
                yield name, node


def _live_before(uses: _Uses) -> dict[FlowNode, int]:
    steps = uses.graph.steps
    earlier: dict[FlowNode, list[FlowNode]] = {step: [] for step in steps}
    live = {}
    for step in steps:
        live[step] = sum({uses.bits[read.id] for read in uses.reads[step]})
        for way in filter(None, [*step.next, step.failure]):
            earlier[way].append(step)
    work = list(steps)
    while work:
        step = work.pop()
        for before in earlier[step]:
            state = live[step] if before.failure is step else live[step] & ~uses.sets[before]
            if state & ~live[before]:
                live[before] |= state
                work.append(before)
    return live
