"""The control flow graph of a scope, with one step for each statement or header."""

import ast
from dataclasses import dataclass, field, replace

from burnish.quality.semantic.conditions import BROAD, TRIES, WITHS, caught_by
from burnish.quality.semantic.tree import FUNCTIONS, Tree, label_of, ladder, path_of
from burnish.quality.semantic.words import mentions, table

_EXITS = table("sys.exit os._exit os.abort exit quit")
_MAY_EXIT = table("exit abort fail die fatal raise throw reraise usage never unreachable panic err")
_SWALLOWING = table("suppress raises assertRaises assertRaisesRegex")
_RISKY = (ast.Call, ast.Subscript, ast.Attribute, ast.BinOp, ast.Await, ast.Yield, ast.alias)


@dataclass(eq=False, slots=True)
class FlowNode:
    """`parts` are evaluated here. `failure` is where an exception raised here goes."""

    node: ast.AST | None = None
    parts: list[ast.AST] = field(default_factory=list)
    next: list["FlowNode"] = field(default_factory=list)
    failure: "FlowNode | None" = None


@dataclass(frozen=True)
class _Targets:
    on_return: FlowNode
    on_raise: FlowNode
    on_break: FlowNode
    on_continue: FlowNode
    in_copy: bool = False


class Graph:
    """A path ends in `returned`, `raised`, or `fell_off` at the end of the body.

    A `finally` block appears twice: once on the normal way, once on the way out of the function.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.returned, self.raised, self.fell_off = FlowNode(), FlowNode(), FlowNode()
        targets = _Targets(self.returned, self.raised, self.fell_off, self.fell_off)
        self.entry = self._block(tree.root.body, self.fell_off, targets)
        self.steps = reachable(self.entry)
        self.step_of = {step.node: step for step in self.steps}

    def _block(self, block: list[ast.stmt], after: FlowNode, targets: _Targets) -> FlowNode:
        for statement in reversed(block):
            after = self._statement(statement, after, targets)
        return after

    def _step(
        self, node: ast.AST, parts: list[ast.AST], to: list[FlowNode], at: _Targets
    ) -> FlowNode:
        # Outside a `try` the edge changes no answer, so the search for a risky part is spared.
        tried = at.on_raise is not self.raised
        risky = not tried or any(self._tree.find(part, *_RISKY) for part in parts)
        return FlowNode(node, parts, to, at.on_raise if risky else None)

    def _statement(self, node: ast.stmt, after: FlowNode, targets: _Targets) -> FlowNode:
        if isinstance(node, ast.If):
            return self._if(node, after, targets)
        if isinstance(node, ast.For | ast.AsyncFor | ast.While):
            return self._loop(node, after, targets)
        if isinstance(node, TRIES):
            return self._try(node, after, targets)
        if isinstance(node, WITHS):
            inner = targets
            if any(label_of(item.context_expr) in _SWALLOWING for item in node.items):
                inner = replace(targets, on_raise=FlowNode(next=[after, targets.on_raise]))
            body = self._block(node.body, after, inner)
            ways = [body] if inner is targets else [body, inner.on_raise]
            return self._step(node, list(node.items), ways, targets)
        if isinstance(node, ast.Match):
            return self._match(node, after, targets)
        return self._step(node, [node], [_next(node, after, targets)], targets)

    def _if(self, first: ast.If, after: FlowNode, targets: _Targets) -> FlowNode:
        rungs = ladder(first)
        otherwise = self._block(rungs[-1].orelse, after, targets)
        for rung in reversed(rungs):
            body = self._block(rung.body, after, targets)
            otherwise = self._step(rung, [rung.test], [body, otherwise], targets)
        return otherwise

    def _loop(
        self, node: ast.For | ast.AsyncFor | ast.While, after: FlowNode, targets: _Targets
    ) -> FlowNode:
        head = FlowNode(failure=targets.on_raise)
        body = self._block(node.body, head, replace(targets, on_break=after, on_continue=head))
        done = self._block(node.orelse, after, targets)
        if isinstance(node, ast.While):
            head.node, head.parts = node, [node.test]
            head.next = [body] if is_forever(node) else [body, done]
            return head
        item = FlowNode(node.target, [node.target], [body])
        head.next = [item, done]
        surely_runs = isinstance(node.iter, ast.List | ast.Tuple) and node.iter.elts
        return self._step(node, [node.iter], [item if surely_runs else head], targets)

    def _try(self, node: ast.Try | ast.TryStar, after: FlowNode, targets: _Targets) -> FlowNode:
        if node.finalbody:
            leave = FlowNode(next=[targets.on_return, targets.on_raise])
            if targets.in_copy:
                # Copies of copies would double with each level of nesting.
                leave.next.append(after)
            way_out = self._block(node.finalbody, leave, replace(targets, in_copy=True))
            after = way_out if targets.in_copy else self._block(node.finalbody, after, targets)
            targets = replace(targets, on_return=way_out, on_raise=way_out)
        dispatch = FlowNode()
        for handler in node.handlers:
            parts: list[ast.AST] = [handler.type] if handler.type else []
            dispatch.next.append(
                FlowNode(handler, parts, [self._block(handler.body, after, targets)])
            )
        if not any(caught_by(handler) & BROAD for handler in node.handlers):
            dispatch.next.append(targets.on_raise)
        otherwise = self._block(node.orelse, after, targets)
        body = self._block(node.body, otherwise, replace(targets, on_raise=dispatch))
        # Even a bare name can raise, so a handler is always within reach.
        surely = any(self._tree.find(statement, *_RISKY) for statement in node.body)
        return FlowNode(node, [], [body], None if surely else dispatch)

    def _match(self, node: ast.Match, after: FlowNode, targets: _Targets) -> FlowNode:
        for_none = after
        for case in reversed(node.cases):
            parts: list[ast.AST] = [case.pattern, *([case.guard] if case.guard else [])]
            ways = [self._block(case.body, after, targets)]
            pattern = case.pattern
            if case.guard or not isinstance(pattern, ast.MatchAs) or pattern.pattern:
                ways.append(for_none)
            for_none = FlowNode(case, parts, ways)
        return self._step(node, [node.subject], [for_none], targets)


def _next(node: ast.stmt, after: FlowNode, targets: _Targets) -> FlowNode:
    match node:
        case ast.Return():
            return targets.on_return
        case ast.Raise() | ast.Assert(test=ast.Constant(value=False)):
            return targets.on_raise
        case ast.Break():
            return targets.on_break
        case ast.Continue():
            return targets.on_continue
        case ast.Expr(value=ast.Call(func=function)) if path_of(function) in _EXITS:
            return targets.on_raise
    return after


def is_forever(loop: ast.AST) -> bool:
    test = loop.test if isinstance(loop, ast.While) else None
    return isinstance(test, ast.Constant) and bool(test.value)


def may_exit(node: ast.AST | None) -> bool:
    """Whether a statement calls something that, by its name, does not come back."""
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Call):
        return False
    path = path_of(node.value.func)
    return mentions(label_of(node.value), _MAY_EXIT) or (
        path.lower().endswith("error") and "log" not in path.lower()
    )


def reachable(start: FlowNode, avoiding: frozenset[ast.AST] | None = None) -> list[FlowNode]:
    """The steps after one, in the order found. With `avoiding`, only by ordinary ways past it."""
    seen = {start: None}
    stack = [start]
    while stack:
        step = stack.pop()
        if avoiding is None:
            ways = [*step.next, step.failure] if step.failure else step.next
        else:
            ways = [] if step.node in avoiding or may_exit(step.node) else step.next
        for way in ways:
            if way not in seen:
                seen[way] = None
                stack.append(way)
    return list(seen)


def falls_off(tree: Tree) -> bool:
    """Whether a function can reach the end of its body."""
    if not isinstance(tree.root, FUNCTIONS) or isinstance(tree.root.body[-1], ast.Return):
        return False
    graph = tree.get(Graph)
    exits = frozenset(node for node in tree.all(ast.Expr) if may_exit(node))
    if not exits:
        return graph.fell_off in graph.steps
    return graph.fell_off in reachable(graph.entry, exits)
