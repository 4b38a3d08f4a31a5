"""Fixes for a list that is searched again and again: a set."""

import ast

from burnish.quality.fixes.order import runs_first
from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.searching import REPEATED_LOOKUP, SEARCH
from burnish.quality.semantic.calls import (
    calls_of,
    method_on,
)
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.conditions import tests_over
from burnish.quality.semantic.loops import hot_loop, is_invariant
from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.tree import COMPREHENSIONS, label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import table

_OF_A_SET = {"append": "add", "extend": "update"}
_UNHASHABLE = table("list dict set frame array")


@fixes(SEARCH)
def _by_a_set(site: FixSite) -> Fixes:
    test = need(site.path[0] if isinstance(site.path[0], ast.Compare) else None)
    searched = test.comparators[0]
    need(_may_be_hashable(site, test.left))
    if isinstance(searched, ast.Name) and (edits := _as_a_set(site, searched)):
        yield site.fix(f"Make `{searched.id}` a set", *edits)
    need(
        type_of(site.scope, searched) in ("list", "tuple", "deque")
        or label_of(searched) == "values"
    )
    yield site.fix("Search a set that is made once", *_beside(site, test))


def _may_be_hashable(site: FixSite, item: ast.expr) -> bool:
    text, tree = site.text(item), site.tree
    keyed = (it.value for it in tree.all(ast.Subscript) if text_of(site.scope, it.slice))
    gotten = (
        it.receiver for it in site.scope.get(calls_of).values() if it.method in ("get", "items")
    )
    is_mapping = any(it and tree.text(it) == text for it in (*keyed, *gotten))
    return not is_mapping and type_of(site.scope, item) not in _UNHASHABLE


def _as_a_set(site: FixSite, searched: ast.Name) -> list[Edit]:
    """Where the list is only ever searched, tested and appended to."""
    scope, name = site.scope, searched.id
    bindings = scope.bindings.local.get(name, [])
    if not site.is_own(name) or any(it.kind != "assign" or it.annotation for it in bindings):
        return []
    edits = [site.replace(it.value, _set_of(site, it.value)) for it in bindings if it.value]
    for read in scope.bindings.reads[name] if bindings else ():
        call = method_on(scope, read)
        if call and call.method in _OF_A_SET:
            edits.append(site.rename(call.node.func, _OF_A_SET[call.method]))
        elif not _is_searched(site, read) and site.tree.field(read) != "test":
            return []
    return edits


def _is_searched(site: FixSite, read: ast.expr) -> bool:
    match site.tree.parent(read):
        case ast.Compare(_, [ast.In() | ast.NotIn()], [right]):
            return right is read
    return False


def _set_of(site: FixSite, value: ast.expr) -> str:
    match value:
        case ast.List([]):
            return "set()"
        case ast.List() | ast.ListComp():
            return f"{{{site.text(value)[1:-1]}}}"
        case ast.Call(ast.Name("list"), [_]):
            return "set" + site.text(value).removeprefix("list")
    return f"set({site.text(value)})"


def _beside(site: FixSite, test: ast.Compare) -> list[Edit]:
    """The list stays, and a set of it is made above the loop. What is appended is added too."""
    searched, loop = test.comparators[0], need(hot_loop(site.scope, test))
    top, path = site.statement(loop), path_of(searched)
    need(top is loop or runs_first(site, _expression(loop), among_calls=False))
    need(not _is_guarded(site, test, top))
    name = site.fresh(f"{label_of(searched).strip('_') or 'known'}_set")
    same = [it for it in site.tree.find(top, type(searched)) if ast.dump(it) == ast.dump(searched)]
    edits = [site.replace(it, name) for it in same if _is_searched(site, it)]
    if changes := changes_in(site.tree, top, path):
        need(len(same) == len(edits) + len(changes))
        edits += [_added_too(site, it.node, name) for it in changes]
    else:
        need(is_invariant(site.scope, searched, loop))
    return [site.above(top, f"{name} = {_set_of(site, searched)}"), *edits]


def _is_guarded(site: FixSite, test: ast.Compare, top: ast.stmt) -> bool:
    """Under a test of its own, the list may be None."""
    tree = site.tree
    names = {it.id for it in tree.find(test.comparators[0], ast.Name)} - {"self"}
    guards = (
        it for it in tests_over(tree, test) if tree.inside(it, top) and not tree.inside(test, it)
    )
    return not names.isdisjoint(it.id for guard in guards for it in tree.find(guard, ast.Name))


def _expression(loop: ast.AST) -> ast.expr:
    return need(loop if isinstance(loop, COMPREHENSIONS) else None)


def _added_too(site: FixSite, change: ast.expr, name: str) -> Edit:
    match site.statement(change):
        case ast.Expr(ast.Call(ast.Attribute(attr="append"), [item])) as statement:
            need(not site.tree.find(item, ast.Call))
            return site.below(statement, f"{name}.add({site.text(item)})")
    raise UnfixableError


@fixes(REPEATED_LOOKUP)
def _with_its_value(site: FixSite) -> Fixes:
    loop, tree = site.node(ast.For), site.tree
    need("`.items()`" in site.finding.message)
    key = need(loop.target.id if isinstance(loop.target, ast.Name) else None)
    is_keys = isinstance(loop.iter, ast.Call) and label_of(loop.iter) == "keys"
    path = need(path_of(getattr(loop.iter, "func", loop.iter)).removesuffix(".keys" * is_keys))
    need(
        len(changes_in(tree, loop, key)) == 1
        and all(it.deep for it in changes_in(tree, loop, path))
    )
    lookups = [
        it
        for it in tree.find(loop, ast.Subscript)
        if (path_of(it.value), path_of(it.slice)) == (path, key)
    ]
    name = site.placeholder = site.fresh("value", f"{key}_value")
    header = [
        site.replace(loop.target, f"{key}, {name}"),
        site.replace(loop.iter, f"{path}.items()"),
    ]
    yield site.fix(
        "Loop over its items", *header, *(site.replace(it, name) for it in need(lookups))
    )


@fixes(REPEATED_LOOKUP)
def _only_its_keys(site: FixSite) -> Fixes:
    """Ruff would write `.keys()`, which is a finding of its own."""
    need("`keys()`" in site.finding.message)
    match next(it for it in site.path if isinstance(it, ast.For | ast.comprehension)):
        case ast.For(
            ast.Tuple([key, _]) as pair, ast.Call(ast.Attribute(mapping)) as items
        ) | ast.comprehension(
            ast.Tuple([key, _]) as pair, ast.Call(ast.Attribute(mapping)) as items
        ):
            edits = site.replace(pair, site.text(key)), site.replace(items, site.operand(mapping))
            yield site.fix("Loop over its keys", *edits)
