"""Fixes for a lookup whose None is used as a value: a default, a 404, or an error that says why."""

import ast

from burnish.quality.fixes.arguments import with_arguments
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.none import NONE
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    Call,
    call_at,
    method_on,
    summary_of,
)
from burnish.quality.semantic.conditions import tests_over, tries_around
from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.taint.sources import is_handler
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import table

_DEMANDING = {"one_or_none": "one", "scalar_one_or_none": "scalar_one"}
_MAPPINGS = table("args form GET POST json loads headers kwargs params data")


def _lookup(site: FixSite) -> tuple[ast.expr, Call]:
    """Where the value is used, and the call that gave it."""
    use = need(site.path[0] if isinstance(site.path[0], ast.expr) else None)
    call = need(call_at(site.scope, site.scope.follow(use)))
    if isinstance(use, ast.Name):
        # Any other read may come first, and be content with None.
        need(site.scope.bindings.reads[use.id][0] is use)
        need(tests_over(site.tree, use) == tests_over(site.tree, call.node))
    return use, call


@fixes(NONE)
def _give_a_default(site: FixSite) -> Fixes:
    """Where the code goes on as if the key may be missing."""
    use, call = _lookup(site)
    need(call.method == "get" and len(call.arguments) == 1 and text_of(site.scope, call.args[0]))
    need(use is call.node or len(site.scope.bindings.reads[path_of(use)]) == 1)
    user = method_on(site.scope, use)
    is_mapping = user and user.method in ("get", "items", "keys", "values")
    need(is_mapping or site.tree.field(use) == "iter")
    default = "{}" if is_mapping else "[]"
    yield site.fix(f"Take `{default}` if it is missing", with_arguments(site, call.node, default))


@fixes(NONE)
def _demand_it(site: FixSite) -> Fixes:
    _, call = _lookup(site)
    need(not any(tries_around(site.tree, call.node)))
    if call.name in ("os.getenv", "os.environ.get"):
        text = f"{site.imported('os.environ')}[{site.text(call.args[0])}]"
        yield site.fix("Raise KeyError if it is not set", site.replace(call.node, text))
    elif call.method in _DEMANDING:
        name = _DEMANDING[call.method]
        yield site.fix(f"Use `{name}`, which raises", site.rename(call.node.func, name))
    elif call.method == "get" and call.receiver and _takes_subscripts(site, call):
        text = f"{site.operand(call.receiver)}[{site.text(call.args[0])}]"
        yield site.fix("Raise KeyError if the key is missing", site.replace(call.node, text))


def _takes_subscripts(site: FixSite, call: Call) -> bool:
    """An XML element, a cache and a query have `get` too."""
    if len(call.args) != 1 or call.keywords or not call.receiver:
        return False
    text, made = site.text(call.receiver), label_of(site.scope.follow(call.receiver))
    keyed = (it.value for it in site.tree.all(ast.Subscript) if text_of(site.scope, it.slice))
    is_mapping = made in _MAPPINGS and bool(text_of(site.scope, call.args[0]))
    return (
        is_mapping
        or type_of(site.scope, call.receiver) == "dict"
        or text in map(site.tree.text, keyed)
    )


@fixes(NONE)
def _test_for_it(site: FixSite) -> Fixes:
    """A view answers a missing row with 404. Other code says what it did not find."""
    use, call = _lookup(site)
    name = need(use.id if isinstance(use, ast.Name) else None)
    # Why the project's own function gave None, and what to do then, only its author knows.
    need(summary_of(site.scope, call) is None)
    is_row = call.method in frameworks.MAYBE_A_ROW or label_of(call.receiver) in (
        "query",
        "session",
    )
    if is_row and site.scope.get(is_handler) and site.file.imports("flask"):
        title, line = "Answer with 404", f"{site.imported('flask.abort', by_name=True)}(404)"
    elif is_row and site.scope.get(is_handler) and site.file.imports("django"):
        title, line = (
            "Answer with 404",
            f"raise {site.imported('django.http.Http404', by_name=True)}",
        )
    else:
        said = site.string(f"{call.method or 'the call'} found nothing for `{name}`")
        title, line = "Raise LookupError", f"raise LookupError({said})"
    guard = site.below(site.statement(call.node), f"if {name} is None:", f"\t{line}")
    yield site.fix(f"{title} if `{name}` is None", guard)
