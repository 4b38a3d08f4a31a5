"""Fixes that spare the database work: loading with the rows, and asking for less."""

import ast
import re

from burnish.index import api
from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.round_trips import FILTER, FROM_PREFETCHED, QUERY
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    method_on,
    taker_of,
)
from burnish.quality.semantic.names import name_of, text_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import mentions, table

_NO_MORE_STEPS = table("values values_list union intersection difference only defer iterator")


@fixes(QUERY)
def _prefetch(site: FixSite) -> Fixes:
    flagged = site.call.receiver if isinstance(site.path[0], ast.Call) else site.path[0]
    node = need(flagged if isinstance(flagged, ast.Attribute) else None)
    row = need(node.value if isinstance(node.value, ast.Name) else None)
    step = method_on(site.scope, node)
    need(step is None or step.method in FROM_PREFETCHED)
    binding = need(site.scope.bindings.reaching(row))[0]
    rows = site.scope.follow(need(binding.value if binding.kind == "item" else None))
    steps = _steps(rows)
    need(steps and _NO_MORE_STEPS.isdisjoint(map(label_of, steps)))
    model = name_of(site.scope, row)
    if node.attr in _members(site, model, ("relationship", "Relationship")):
        yield site.fix(f"Load `{node.attr}` with the rows", _with_option(site, steps, node.attr))
        return
    is_one = node.attr in _members(site, model, frameworks.DJANGO_KEYS)
    need(is_one or step)
    method = "select_related" if is_one else "prefetch_related"
    added = site.after(steps[0], f".{method}({site.string(node.attr)})")
    yield site.fix(f"Load `{node.attr}` with the rows", added)


def _members(site: FixSite, model: str, makers: tuple[str, ...]) -> tuple[str, ...]:
    return (model and site.scope.facts.flow(api.members_made_by, model, makers)) or ()


def _steps(rows: ast.expr) -> list[ast.expr]:
    """The calls of a chain that builds a query, the last first. A slice ends one."""
    rows = rows.value if isinstance(rows, ast.Subscript) else rows
    steps: list[ast.expr] = []
    while isinstance(rows, ast.Call) and isinstance(rows.func, ast.Attribute):
        steps.append(rows)
        rows = rows.func.value
    is_query = steps and label_of(steps[0]) in frameworks.QUERY_STEPS | frameworks.EAGER_LOADING | {
        "query"
    }
    return steps if is_query else []


def _with_option(site: FixSite, steps: list[ast.expr], relation: str) -> Edit:
    match steps[-1]:
        case ast.Call(ast.Attribute(attr="query"), [model]):
            start = steps[-1]
        case ast.Call(ast.Attribute(ast.Attribute(model, "query") as start)):
            pass
        case _:
            raise UnfixableError
    option = site.imported("sqlalchemy.orm.selectinload", by_name=True)
    return site.after(start, f".options({option}({site.text(model)}.{relation}))")


@fixes(QUERY)
def _many_at_once(site: FixSite) -> Fixes:
    call, loop = site.call, site.node(ast.For)
    need(call.method == "execute" and len(call.node.args) == 2 and not call.keywords)
    need(loop.body == [site.tree.parent(call.node)] and not loop.orelse)
    need(re.match(r"(?i)\s*(?:insert|update|delete|replace)\b", text_of(site.scope, call.args[0])))
    need(not mentions(label_of(call.receiver), table("session")) and "#" not in site.text(loop))
    statement, values = map(site.text, call.args)
    rows = f"[{values} for {site.text(loop.target)} in {site.operand(loop.iter)}]"
    text = f"{site.text(call.node.func)}many({statement}, {rows})"
    yield site.fix("Send them in one call", site.replace(loop, text))


@fixes(FILTER)
def _ask_for_less(site: FixSite) -> Fixes:
    match node := site.path[0]:
        case ast.Attribute(ast.Attribute(row, related)):
            need(isinstance(node.ctx, ast.Load))
            yield site.fix(
                f"Use `{related}_id`", site.replace(node, f"{site.operand(row)}.{related}_id")
            )
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            yield _one_column(site, node)
        case ast.Call(ast.Attribute(rows, "count")):
            test = site.node(ast.Compare)
            text = f"{'not ' * isinstance(test.ops[0], ast.Eq)}{site.operand(rows)}.exists()"
            need(not isinstance(site.tree.parent(test), ast.BinOp | ast.Compare | ast.Attribute))
            yield site.fix("Ask whether one exists", site.replace(test, text))
        case ast.Call(ast.Attribute(rows, "all")):
            taker = need(taker_of(site.scope, node))
            need(taker.name == "len")
            yield site.fix(
                "Let the database count", site.replace(taker.node, f"{site.operand(rows)}.count()")
            )


def _one_column(site: FixSite, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Fix:
    rows, column = node.generators[0].iter, label_of(node.elt)
    # Any other field's value may be wrapped when a row is read, as a file's is.
    need(column in ("id", "pk", "name", "slug", "email", "title", "code") or column.endswith("_id"))
    need(".objects." in site.text(rows) and not isinstance(node, ast.GeneratorExp))
    kind = "list" if isinstance(node, ast.ListComp) else "set"
    text = f"{kind}({site.text(rows)}.values_list({site.string(column)}, flat=True))"
    return site.fix(f"Fetch only `{column}`", site.replace(node, text))
