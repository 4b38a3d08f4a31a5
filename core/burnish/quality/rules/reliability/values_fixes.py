"""The fix for a result that is thrown away."""

import ast

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.values import DISCARDED
from burnish.quality.semantic.tree import path_of


@fixes(DISCARDED)
def _keep_it(site: FixSite) -> Fixes:
    call = site.call
    subject = need(call.args[0] if call.name == "sorted" else call.receiver)
    while isinstance(subject, ast.Call) and isinstance(subject.func, ast.Attribute):
        subject = subject.func.value
    need(isinstance(subject, ast.Name) and subject.id in site.scope.bindings.local)
    start, name = site.span(site.statement(call.node))[0], path_of(subject)
    yield site.fix(f"Assign it to `{name}`", site.between(start, start, f"{name} = "))
