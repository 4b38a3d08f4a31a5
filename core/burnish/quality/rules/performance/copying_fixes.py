"""The fix for a text that grows in a loop: a list of parts, joined once."""

import ast
import re
from functools import partial

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.copying import CONCAT, COPY
from burnish.quality.semantic.conditions import tries_around
from burnish.quality.semantic.loops import loops_around
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.types import type_of


@fixes(CONCAT)
def _join(site: FixSite) -> Fixes:
    statement = site.statement(site.path[0])
    name = need(_addition(statement))[0]
    loops = (it for it in reversed(loops_around(site.scope, statement)) if isinstance(it, ast.stmt))
    additions_in = partial(_additions, site, name=name)
    loop = need(next(filter(additions_in, loops), None))
    need(site.is_own(name) and not _is_seen_after_an_error(site, loop, name))
    parts = site.fresh(f"{name}_parts")
    kinds = {type_of(site.scope, it) for it in site.tree.find(statement, ast.Name, ast.Constant)}
    joined = f"{name} = {'b' * ('bytes' in kinds)}{site.string('')}.join({parts})"
    appends = (_append(site, it, parts) for it in additions_in(loop))
    edits = [_start(site, loop, name, parts), *appends, site.below(loop, joined)]
    yield site.fix("Collect the parts, and join them once", *edits)


def _is_seen_after_an_error(site: FixSite, loop: ast.stmt, name: str) -> bool:
    """It would then be as it was before the loop."""
    for tried in tries_around(site.tree, loop):
        reads = (
            it.id
            for part in (*tried.handlers, *tried.finalbody)
            for it in site.tree.find(part, ast.Name)
        )
        if name in reads or not all(map(_leaves, tried.handlers)):
            return True
    return False


def _leaves(handler: ast.ExceptHandler) -> bool:
    return isinstance(handler.body[-1], ast.Return | ast.Raise)


def _addition(statement: ast.AST) -> tuple[str, ast.expr] | None:
    """The variable, and the first of what is added to its end."""
    match statement:
        case ast.AugAssign(ast.Name(name), ast.Add(), value):
            return name, value
        case ast.Assign([ast.Name(name)], ast.BinOp(op=ast.Add()) as total):
            while isinstance(total.left, ast.BinOp) and isinstance(total.left.op, ast.Add):
                total = total.left
            return (name, total.right) if path_of(total.left) == name else None
    return None


def _additions(site: FixSite, loop: ast.stmt, name: str) -> list[ast.stmt]:
    """Empty if the loop does anything else with the variable."""
    uses = [it for it in site.tree.find(loop, ast.Name) if it.id == name]
    statements = list(dict.fromkeys(map(site.statement, uses)))
    is_only_added_to = all((_addition(it) or ("",))[0] == name for it in statements)
    expected = sum(1 + isinstance(it, ast.Assign) for it in statements)
    return statements if is_only_added_to and len(uses) == expected else []


def _append(site: FixSite, statement: ast.stmt, parts: str) -> Edit:
    text = site.text(statement)
    added = text[need(re.match(r"(\w+)\s*(?:\+=|=\s*\1\s*\+)[\s\\]*", text)).end() :]
    value = getattr(statement, "value", statement)
    is_bracketed = (
        isinstance(statement, ast.AugAssign) and site.span(value)[1] < site.span(statement)[1]
    )
    return site.replace(statement, f"{parts}.append{added if is_bracketed else f'({added})'}")


def _start(site: FixSite, loop: ast.stmt, name: str, parts: str) -> Edit:
    block = site.tree.block(loop)
    earlier = reversed(block[: block.index(loop)])
    last = next((it for it in earlier if name in map(path_of, site.tree.find(it, ast.Name))), None)
    match last:
        case ast.Assign([ast.Name()], ast.Constant("" | b"")):
            return site.replace(last, f"{parts} = []")
    return site.above(loop, f"{parts} = [{name}]")


@fixes(COPY)
def _chain(site: FixSite) -> Fixes:
    match site.path[0]:
        case ast.Call(ast.Name("sum"), [lists, ast.List([])]) as total:
            chain = site.imported("itertools.chain", by_name=True)
            text = f"list({chain}.from_iterable({site.text(lists)}))"
            yield site.fix("Chain the lists", site.replace(total, text))
