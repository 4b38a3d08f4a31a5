"""The penalty that a function's size earns, worked out for a block without scoring the file."""

import ast
from dataclasses import dataclass
from functools import cache

from burnish.quality.model.degree import degree_of
from burnish.quality.model.finding import WEIGHTS
from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.variables import Variables
from burnish.quality.rules.maintainability.branching import MAX_IFS, block_depths, nesting_gravity
from burnish.quality.rules.maintainability.size import MAX_VARIABLES, code_lines
from burnish.quality.semantic.tree import Tree
from burnish.quality.tools.radon import complexity, gravity

# Each rule that a refactoring can ease, and the part of the penalty that it makes.
SIZE_RULES = {
    "complex-function": "length",
    "long-function": "length",
    "deep-nesting": "depth",
    "nested-conditions": "depth",
    "many-variables": "variables",
}


@dataclass(frozen=True)
class Size:
    """`depth` counts all nested blocks, and `ifs` those that are conditions.

    `crowding` counts the blocks that are as deep as the whole function's deepest.
    """

    paths: int
    lines: int
    depth: int
    ifs: int
    variables: int
    crowding: int = 0

    def penalty(self, limits: Thresholds, part: str = "") -> float:
        """All of it or one part, by the rules' default severities."""
        branching = length = nesting = 0.0
        if self.paths > limits.complexity:
            severity, degree = gravity(self.paths, limits.complexity)
            branching = WEIGHTS[severity] * degree
        if self.lines > limits.function_lines:
            length = WEIGHTS["low"] * degree_of(self.lines, limits.function_lines + 1)
        if self.depth > limits.nesting:
            severity, degree = nesting_gravity(self.depth, limits.nesting)
            nesting = WEIGHTS[severity] * degree
        elif self.ifs > MAX_IFS:
            nesting = WEIGHTS["low"]
        variables = WEIGHTS["info"] * (self.variables > MAX_VARIABLES)
        parts = {"length": max(branching, length), "depth": nesting, "variables": variables}
        return parts[part] if part else sum(parts.values())


class Sizes:
    """Of one function. Use it through `Tree.get`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._variables = variables = tree.get(Variables)
        self._depths = tree.get(block_depths)
        self._blocks = [(tree.position[it], *size) for it, size in self._depths.items() if it]
        self._paths = cache(lambda it: complexity([it]) - 1)
        self._lines = cache(lambda it: code_lines(tree.walk(it)))
        self._locals = variables.local.difference(variables.parameters)
        paths, lines = complexity(tree.root.body), code_lines(tree.nodes[1:])
        depth, ifs = _deepest(self._blocks)
        self._deepest = [
            at for at, *size in self._blocks if size[0] == depth or size[1] == ifs > MAX_IFS
        ]
        self.whole = Size(paths, lines, depth, ifs, len(self._locals), len(self._deepest))

    def of(self, run: list[ast.stmt]) -> Size:
        """That of some statements as a function of their own."""
        start, end = self._tree.position[run[0]], self._tree.end(run[-1])
        depth, ifs = _deepest([it for it in self._blocks if start <= it[0] < end])
        outer = self._tree.parent(run[0])
        while outer is not None and outer not in self._depths:
            outer = self._tree.parent(outer)
        above = self._depths[outer]
        names = self._variables.mentioned_in(run).writes
        paths, lines = (sum(map(count, run)) for count in (self._paths, self._lines))
        return Size(1 + paths, lines, max(0, depth - above[0]), max(0, ifs - above[1]), len(names))

    def without(self, run: list[ast.stmt], part: Size) -> Size:
        """That of the function with a call in their place."""
        start, end = self._tree.position[run[0]], self._tree.end(run[-1])
        rest = self._variables.mentioned_outside(run)
        names = (rest.writes | rest.reads) & self._locals
        return Size(
            self.whole.paths - part.paths + 1,
            self.whole.lines - part.lines + 1,
            *_deepest([it for it in self._blocks if not start <= it[0] < end]),
            len(names),
            sum(not start <= at < end for at in self._deepest),
        )


def _deepest(blocks: list[tuple[int, int, int]]) -> tuple[int, int]:
    return max((it[1] for it in blocks), default=0), max((it[2] for it in blocks), default=0)
