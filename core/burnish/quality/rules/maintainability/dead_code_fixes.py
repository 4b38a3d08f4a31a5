"""Fixes for code that has no effect."""

import ast
import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.maintainability.dead_code import STORE, UNREACHABLE
from burnish.quality.semantic.types import type_of


@fixes(STORE)
def _drop_the_store(site: FixSite) -> Fixes:
    name = site.node(ast.Name)
    statement = site.statement(name)
    match statement:
        case ast.Assign([target], ast.Call() | ast.Await() as value) if target is name:
            start, text = site.span(statement)[0], site.file.source.text
            end = need(re.compile(r"\w+\s*=[ \t]*").match(text, start)).end()
            need(end == site.span(value)[0] or text[end] == "(")
            yield site.fix(f"Keep the call, and drop `{name.id} =`", site.between(start, end, ""))
        case ast.Assign([target], value) | ast.AugAssign(target, _, value) if target is name:
            need(not site.tree.find(value, ast.Call, ast.Await, ast.Yield, ast.NamedExpr))
            # `+=` may change a list that the caller holds.
            need(isinstance(statement, ast.Assign) or type_of(site.scope, value) in ("int", "str"))
            need(len(site.tree.block(statement)) > 1)
            yield site.fix("Remove the assignment", site.remove(statement))


@fixes(UNREACHABLE)
def _drop_the_rest(site: FixSite) -> Fixes:
    first = site.statement(site.path[0])
    block = site.tree.block(first)
    at = block.index(first)
    need(at and isinstance(block[at - 1], ast.Return | ast.Raise | ast.Continue | ast.Break))
    yield site.fix("Remove what cannot run", *map(site.remove, block[at:]))
