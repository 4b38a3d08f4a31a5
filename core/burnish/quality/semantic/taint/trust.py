"""How far a value can be trusted at a sink, by its own function's flow and by the index."""

import ast
from collections.abc import Iterable

from burnish.index.flow import passed, returns
from burnish.index.summary import Danger, Origin, Trust
from burnish.index.tracing import Evidence, Returned, Trace, worst
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.statements import data_flow
from burnish.quality.semantic.taint.values import FIXED, Value, mixed


def value_at(scope: Scope, node: ast.AST | None) -> Value:
    """That of an expression which cannot run is made of nothing."""
    if isinstance(node, ast.Constant):
        return Value(choices=(node.value,))
    if isinstance(node, ast.Tuple) and node not in scope.tree.position:
        return mixed(value_at(scope, item) for item in node.elts)
    return scope.get(data_flow).values.get(node, FIXED) if node else FIXED


def evidence_of(scope: Scope, node: ast.AST | None, danger: int = Danger.OTHER) -> Evidence:
    """Only what cleans or checks a value against the `danger` counts. With 0, nothing does."""
    return evidence_for(scope, value_at(scope, node).origins, danger)


def trust_of(scope: Scope, node: ast.AST | None, danger: int = Danger.OTHER) -> Trust:
    return evidence_of(scope, node, danger).trust


def evidence_for(scope: Scope, origins: Iterable[Origin], danger: int) -> Evidence:
    """The steps within the function have "" as their path."""
    if not origins:
        return Evidence(Trust.FIXED)

    def result(name: str, kinds: int) -> Returned | None:
        return scope.facts.flow(returns, name, kinds)

    trace = Trace("", scope.get(data_flow).calls, result).of(origins, danger)
    given = (
        (scope.facts.flow(passed, name, it.danger) or Evidence(Trust.CALLER)).then(
            it.steps, it.limit
        )
        for name, it in trace.parameters
    )
    return worst([trace.evidence, *given])
