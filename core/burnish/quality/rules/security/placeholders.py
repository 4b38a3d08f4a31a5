"""The data that goes into a text which another language will read."""

import ast
from typing import NamedTuple

from burnish.index.summary import Danger, Trust
from burnish.index.tracing import Steps
from burnish.quality.semantic.calls import taker_of
from burnish.quality.semantic.effects import is_logging
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.trust import evidence_of
from burnish.quality.semantic.templates import Template
from burnish.quality.semantic.types import type_of


class Placeholder(NamedTuple):
    """`before` is the end of the text before it."""

    trust: Trust
    flow: Steps
    before: str
    node: ast.expr


def _quoted(before: str, danger: int) -> int:
    """In a query's quotes, only that quote does harm."""
    quote = before.rstrip("%")[-1:] if danger in (Danger.SQL, Danger.QUERY) else ""
    return {"'": Danger.IN_QUOTES, '"': Danger.IN_DOUBLE_QUOTES}.get(quote, 0)


def exposed_in(scope: Scope, template: Template, danger: int) -> list[Placeholder]:
    """The placeholders that may hold any text, least trusted first. A message has none."""
    taker = taker_of(scope, template.node)
    is_message = isinstance(scope.tree.statement(template.node), ast.Raise)
    if is_message or (taker and (is_logging(taker) or taker.name == "print")):
        return []
    placeholders = (
        Placeholder(*evidence_of(scope, node, danger | _quoted(before, danger)), before[-40:], node)
        for before, node in template.contexts()
        if type_of(scope, node) not in {"int", "float", "bool"}
    )
    return sorted((it for it in placeholders if it.trust > Trust.OWN), key=lambda it: -it.trust)
