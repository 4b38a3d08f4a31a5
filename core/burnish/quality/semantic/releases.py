"""Whether what a statement acquires is released on every path from it."""

import ast
from collections.abc import Sequence
from enum import Enum

from burnish.quality.semantic.conditions import handler_around, in_finally
from burnish.quality.semantic.flow import Graph
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import Tree

# Past this many steps the search gives up, which keeps long functions linear.
_FARTHEST = 300


class Release(Enum):
    ALWAYS = "always"
    NOT_ON_ERROR = "if an error is raised"
    NOT_ON_SOME_PATH = "on one way out"
    NEVER = "for good"


def release_of(scope: Scope, start: ast.AST, releases: Sequence[ast.AST]) -> Release:
    tree = scope.tree
    if not releases:
        return Release.NEVER
    graph = tree.get(Graph)
    if start not in graph.step_of or any(in_finally(tree, node) for node in releases):
        return Release.ALWAYS
    return _along_paths(tree, graph, start, releases)


def _along_paths(tree: Tree, graph: Graph, start: ast.AST, releases: Sequence[ast.AST]) -> Release:
    stops = {tree.statement(node) for node in releases}
    handled = any(handler_around(tree, node) for node in releases)
    work = list(graph.step_of[start].next)
    seen = set(work)
    risky = False
    while work and len(seen) < _FARTHEST:
        step = work.pop()
        if step in {graph.returned, graph.fell_off, graph.raised}:
            return Release.NOT_ON_SOME_PATH
        if step.node not in stops:
            risky = risky or any(tree.find(part, ast.Call, ast.Subscript) for part in step.parts)
            work += [way for way in step.next if way not in seen]
            seen.update(step.next)
    return Release.NOT_ON_ERROR if risky and not handled else Release.ALWAYS
