"""Fixes for what is held in memory for no reason."""

import ast

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.memory import LIST, WHOLE
from burnish.quality.semantic.calls import (
    Call,
    calls_in,
    taker_of,
)
from burnish.quality.semantic.conditions import tries_around
from burnish.quality.semantic.loops import is_pure
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table


@fixes(LIST)
def _lazily(site: FixSite) -> Fixes:
    built = need(site.path[0] if isinstance(site.path[0], ast.ListComp | ast.Call) else None)
    parent, taker = site.tree.parent(built), taker_of(site.scope, built)
    need(not any(it.is_async for it in site.tree.find(built, ast.comprehension)))
    inner = site.text(built)[1:-1] if isinstance(built, ast.ListComp) else ""
    if isinstance(parent, ast.Subscript):
        need(not any(tries_around(site.tree, built)))  # `next` raises another error.
        source = inner or f"iter({site.text(site.call.args[0])})"
        yield site.fix("Stop at the first item", site.replace(parent, f"next({source})"))
    elif taker and taker.name == "len" and isinstance(built, ast.ListComp):
        need(
            not site.tree.find(built.elt, ast.Call, ast.NamedExpr)
            and not isinstance(built.elt, ast.Tuple)
        )
        clauses = site.file.source.text[site.span(built.elt)[1] : site.span(built)[1] - 1]
        opening = site.file.source.text[site.span(built)[0] + 1 : site.span(built.elt)[0]]
        yield site.fix(
            "Count without a list", site.replace(taker.node, f"sum({opening}1{clauses})")
        )
    elif taker and taker.name != "len" and inner and not taker.keywords:
        # `any` and `all` stop early, so the later calls would no longer run.
        calls = calls_in(site.scope, getattr(built, "elt", built))
        need(taker.name not in ("any", "all") or all(map(_only_asks, calls)))
        yield site.fix("Pass a generator", site.replace(taker.node, f"{taker.name}({inner})"))


def _only_asks(call: Call) -> bool:
    return (
        is_pure(call)
        or call.name in ("type", "str", "int", "bool")
        or mentions(call.method, table("is has can match exists get search"))
    )


@fixes(LIST)
def _length_of_a_mapping(site: FixSite) -> Fixes:
    match site.path[0]:
        case ast.Call(
            ast.Name("list"), [ast.Call(ast.Attribute(mapping, "keys" | "values" | "items"), [])]
        ) as copy:
            need(
                label_of(site.tree.parent(copy)) == "len"
                and not mentions(site.text(mapping), table("objects"))
            )
            yield site.fix("Take its own length", site.replace(copy, site.text(mapping)))


@fixes(WHOLE)
def _piece_by_piece(site: FixSite) -> Fixes:
    call = site.call
    source, taker = need(call.receiver), taker_of(site.scope, call.node)
    if call.method == "readlines" and site.tree.field(call.node) == "iter":
        need(path_of(source) and not site.tree.find(site.statement(source), ast.GeneratorExp))
        uses = [
            it
            for it in site.tree.find(site.statement(source), type(source))
            if path_of(it) == path_of(source)
        ]
        need(len(uses) == 1)
        yield site.fix("Read a line at a time", site.replace(call.node, site.text(source)))
    elif call.method == "read" and taker and taker.method == "write" and taker.receiver:
        need(isinstance(site.tree.parent(taker.node), ast.Expr))
        need(label_of(site.scope.follow(source)) in ("open", "urlopen"))
        copy = site.imported("shutil.copyfileobj")
        text = f"{copy}({site.text(source)}, {site.text(taker.receiver)})"
        yield site.fix("Copy it in pieces", site.replace(taker.node, text))
