"""Fixes for a lookup whose None is used as a value: it now fails at once, and says why."""

import ast

from burnish.quality.fixes.arguments import without_argument
from burnish.quality.fixes.site import FixSite, need
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.none import NONE
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    Call,
    call_at,
)
from burnish.quality.semantic.conditions import tests_over, tries_around
from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of

_DEMANDING = {"one_or_none": "one", "scalar_one_or_none": "scalar_one"}


@fixes(NONE)
def _demand_it(site: FixSite) -> Fixes:
    use = site.path[0]
    call = need(call_at(site.scope, site.scope.follow(use) if isinstance(use, ast.expr) else None))
    if isinstance(use, ast.Name):
        # Any other read may come first, and be content with None.
        need(site.scope.bindings.reads[use.id][0] is use)
        need(tests_over(site.tree, use) == tests_over(site.tree, call.node))
    need(not any(tries_around(site.tree, call.node)))
    if call.name in ("os.getenv", "os.environ.get"):
        text = f"{site.imported('os.environ')}[{site.text(call.args[0])}]"
        yield site.fix("Raise KeyError if it is not set", site.replace(call.node, text))
    elif call.method in _DEMANDING:
        name = _DEMANDING[call.method]
        yield site.fix(f"Use `{name}`, which raises", site.rename(call.node.func, name))
    elif call.name == "next":
        yield site.fix("Raise if there is none", without_argument(site, call.node, call.args[1]))
    elif call.method == "get" and call.receiver and _takes_subscripts(site, call):
        text = f"{site.operand(call.receiver)}[{site.text(call.args[0])}]"
        yield site.fix("Raise KeyError if the key is missing", site.replace(call.node, text))


def _takes_subscripts(site: FixSite, call: Call) -> bool:
    """An XML element or a cache has `get` too."""
    if len(call.args) != 1 or call.keywords or not call.receiver:
        return False
    text, made = site.text(call.receiver), label_of(site.scope.follow(call.receiver))
    subscripted = (
        site.tree.text(it.value)
        for it in site.tree.all(ast.Subscript)
        if text_of(site.scope, it.slice)
    )
    is_mapping = made in frameworks.REQUEST_DATA | {"json", "loads", "headers", "kwargs", "params"}
    return is_mapping or type_of(site.scope, call.receiver) == "dict" or text in subscripted
