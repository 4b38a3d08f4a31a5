"""Fixes for a search that goes on after it has its answer."""

import ast

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.early_exit import EXIT
from burnish.quality.semantic.calls import (
    calls_in,
)
from burnish.quality.semantic.loops import is_pure


@fixes(EXIT)
def _stop(site: FixSite) -> Fixes:
    match loop := site.path[0]:
        case ast.For(body=[ast.If(body=[*_, last])], orelse=[]):
            need(all(is_pure(it) for it in calls_in(site.scope, loop.body[0])))
            names = {it.id for it in site.tree.find(loop.target, ast.Name)}
            reads = (it for name in names for it in site.scope.bindings.reads.get(name, []))
            need(all(site.tree.inside(it, loop) for it in reads))
            yield site.fix("Stop at the first match", site.below(last, "break"))
