"""Fixes for a length of time that is measured wrongly."""

import ast

from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.misreading import DURATION
from burnish.quality.semantic.calls import (
    call_at,
)


@fixes(DURATION)
def _whole_duration(site: FixSite) -> Fixes:
    if isinstance(node := site.path[0], ast.Attribute):
        text = f"int({site.operand(node.value)}.total_seconds())"
        yield site.fix("Count the days too", site.replace(node, text))
        return
    start = getattr(site.tree.parent(site.call.node), "right", None)
    name = need(start.id if isinstance(start, ast.Name) and site.scope.function else None)
    need(site.is_own(name))
    # The two clocks must never meet.
    values = [it.value for it in site.scope.bindings.local[name]]
    for read in site.scope.bindings.reads[name]:
        match site.tree.parent(read):
            case ast.BinOp(now, ast.Sub()) if now is not read:
                values.append(now)
            case _:
                raise UnfixableError
    clocks = [need(call_at(site.scope, it)) for it in values]
    need(all(it.name == "time.time" for it in clocks))
    steady = site.imported("time.monotonic", by_name=not site.call.receiver)
    yield site.fix("Use `time.monotonic`", *(site.replace(it.node.func, steady) for it in clocks))
