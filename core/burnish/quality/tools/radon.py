"""Cyclomatic complexity, as radon counts it."""

import ast
import re

from radon.visitors import ComplexityVisitor

from burnish.quality.model.degree import degree_of
from burnish.quality.model.finding import Finding, Severity
from burnish.quality.rules.maintainability.branching import COMPLEX_FUNCTION
from burnish.quality.syntax.parsing import FunctionNode, ParsedModule

# Each path that radon counts takes one of these words, which spares most functions the walk.
_DECISION = re.compile(r"\b(?:if|elif|else|for|while|and|or|except|case)\b")
_GRAVE_FROM = 1.5


class _NoDescent(ast.NodeVisitor):
    def generic_visit(self, node: ast.AST) -> None:
        """Leave the children to the caller: radon's own walk overflows on a long sum."""


class _Counter(ComplexityVisitor, _NoDescent):
    """Radon's count of the nodes that it is shown."""


def complexity(block: list[ast.stmt]) -> int:
    """The paths through some statements, without their assertions and nested definitions."""
    counter = _Counter()
    pending: list[ast.AST] = list(block)
    while pending:
        node = pending.pop()
        if not isinstance(node, FunctionNode | ast.ClassDef | ast.Assert):
            counter.generic_visit(node)
            pending.extend(ast.iter_child_nodes(node))
    return int(counter.complexity)


def gravity(paths: int, limit: int) -> tuple[Severity, float]:
    """The severity and degree of a function that has more paths than the limit."""
    if paths > limit * _GRAVE_FROM:
        return COMPLEX_FUNCTION.severity, degree_of(paths, int(limit * _GRAVE_FROM) + 1)
    return "low", degree_of(paths, limit + 1)


def complex_functions(
    module: ParsedModule, limit: int, known: dict[str, int] | None = None
) -> list[Finding]:
    """A finding at the name of each function with more paths than the limit.

    `known` has the counts of an earlier version's functions, by their text. It is updated.
    """
    rule = COMPLEX_FUNCTION
    known = {} if known is None else known
    earlier = known.copy()
    known.clear()
    findings: list[Finding] = []
    for function in module.functions:
        node, lines = function.node, module.source.lines
        text = "\n".join(lines[node.lineno - 1 : function.last_line])
        if text not in earlier and len(_DECISION.findall(text)) < limit:
            continue
        paths = known[text] = earlier.get(text) or complexity(node.body)
        if paths <= limit:
            continue
        column = lines[node.lineno - 1].find(f" {node.name}", node.col_offset) + 2
        severity, degree = gravity(paths, limit)
        message = f"`{node.name}` has a cyclomatic complexity of {paths}; the limit is {limit}"
        where = (node.lineno, column, node.lineno, column + len(node.name))
        findings.append(
            Finding(rule.id, rule.dimension, severity, rule.cwe, *where, message, degree=degree)
        )
    return findings
