"""The variables at a cursor, each with the qualified name of its value in the index."""

import re

from burnish.index.summary import LOCAL, IndexedModule
from burnish.prompt.context import Context
from burnish.quality.model.options import Thresholds
from burnish.quality.reward.added import repair_around
from burnish.quality.semantic.classes import agreed_name
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.names import bound_name
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.units import Unit, pieces_of
from burnish.quality.syntax.excerpt import isolate
from burnish.quality.syntax.parsing import NotJudgedError, parse_module
from burnish.quality.syntax.source import Source


def variables_at(context: Context, module: IndexedModule) -> dict[str, str]:
    """The file's names, then the function's. None at all if the function cannot be read."""
    own = [*module.names, *module.classes, *filter(str.isidentifier, module.functions)]
    found = {name: LOCAL + name for name in own}
    if (scopes := _scopes_around(context)) is None:
        return {}
    for scope in scopes:
        for name, bindings in scope.bindings.local.items():
            value = agreed_name(bound_name(scope, binding) for binding in bindings)
            # The function was read alone, so the file's names come unqualified.
            found[name] = LOCAL + value if re.split(r"[.(]", value)[0] in own else value
        for inner in scope.bindings.inner.values():
            found |= dict.fromkeys(inner, "")
    return {name: value for name, value in found.items() if value}


def _scopes_around(context: Context) -> list[Scope] | None:
    """The functions that hold the cursor, outermost first."""
    excerpt = isolate(context.prefix, context.suffix)
    repaired = repair_around(excerpt.head, excerpt.tail, bool(excerpt.class_header))
    if repaired is None:
        return None
    try:
        parsed = parse_module(Source(excerpt.class_header + repaired.text))
    except (SyntaxError, NotJudgedError, RecursionError):
        return None
    lines = parsed.source.lines
    units = [Unit(piece, lines) for piece in pieces_of(parsed.tree, lines)]
    model = SemanticModel(units, Thresholds(), frozenset())
    line = (excerpt.class_header + excerpt.head).count("\n") + 1
    column = len(excerpt.head.rpartition("\n")[2].expandtabs(1))
    every = (scope for unit in units for scope in model.scope(unit).get(with_nested))
    return [
        scope
        for scope in every
        if (node := scope.function) and node.lineno < line and node.col_offset < column
    ]
