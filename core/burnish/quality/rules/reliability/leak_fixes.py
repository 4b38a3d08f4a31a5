"""Fixes for a resource that is not closed."""

import ast

from burnish.quality.fixes.order import runs_first
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.resources import LEAK
from burnish.quality.semantic.calls import (
    Call,
    calls_in,
    method_on,
    taker_of,
)
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.effects import CONNECTIONS, DATABASES, OPENERS
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.words import table

# Their own `with` does more than to close them, or less.
_BY_CLOSING = DATABASES | {it for it in CONNECTIONS if it.startswith("http.")}
_NEVER = (
    "os.open",
    "tempfile.mkstemp",
    "aiohttp.",
    "httpx.Async",
    "multiprocessing.",
    "concurrent.",
)
_CONSUMING = table(
    "load dump safe_load list sum print copyfileobj read readline readlines write writelines"
)
_DONE_WITH = _CONSUMING | table("fetchone fetchall getnames namelist recv len")


@fixes(LEAK)
def _into_with(site: FixSite) -> Fixes:
    call = site.call
    need(not call.name.startswith(_NEVER))
    opened, statement = site.text(call.node), site.statement(call.node)
    if call.name in _BY_CLOSING:
        opened = f"{site.imported('contextlib.closing', by_name=True)}({opened})"
    match statement:
        case ast.Assign([ast.Name(name)], value) if value is call.node:
            edits = [
                site.replace(statement, f"with {opened} as {name}:"),
                *_block(site, statement, name),
            ]
        case _:
            edits = _around(site, call, statement, opened)
    yield site.fix("Close it by a `with` block", *edits)


def _around(site: FixSite, call: Call, statement: ast.stmt, opened: str) -> list[Edit]:
    """The statement must be done with it when it ends."""
    tree, user = site.tree, method_on(site.scope, call.node) or taker_of(site.scope, call.node)
    is_looped = tree.field(call.node) == "iter" and not tree.find(statement, ast.GeneratorExp)
    need(runs_first(site, call.node) and (is_looped or (user and user.method in _CONSUMING)))
    need(not isinstance(statement, ast.If | ast.With))
    name = site.fresh("file" if call.name in OPENERS or call.method == "open" else "stream")
    margin, (start, _), (first, last) = (
        site.margin(statement),
        site.span(statement),
        site.span(call.node),
    )
    head = site.file.source.text[start:first]
    need("\n" not in head or call.node.lineno not in site.file.lines_in_strings)
    inner = head.replace("\n", f"\n{site.file.step}")
    text = f"with {opened} as {name}:\n{margin}{site.file.step}{inner}{name}"
    rest = site.indent((call.node.end_lineno or 0) + 1, statement.end_lineno or 0)
    return [site.between(start, last, text), *rest]


def _block(site: FixSite, start: ast.stmt, name: str) -> list[Edit]:
    """It ends where the resource is closed, or else at the last use of what came from it."""
    tree, scope = site.tree, site.scope
    site.margin(start)
    block = tree.block(start)
    rest = block[block.index(start) + 1 :]
    reads = [it for it in scope.bindings.reads.get(name, []) if _is_from(site, it, start)]
    within = range(tree.end(start), tree.end(block[-1]))
    need(reads and all(tree.position[it] in within for it in reads))
    closing = next((it for it in rest if _closes(it, name)), None)
    body = rest[: rest.index(closing)] if closing else _users(site, rest, name)
    need(body and not any(_rebinds(site, it, name) for it in body))
    site.margin(body[-1])
    edits = site.indent((start.end_lineno or 0) + 1, body[-1].end_lineno or 0)
    return [*edits, site.remove(closing)] if closing else edits


def _is_from(site: FixSite, read: ast.Name, start: ast.stmt) -> bool:
    return any(site.tree.statement(it.node) is start for it in site.scope.bindings.reaching(read))


def _rebinds(site: FixSite, statement: ast.stmt, name: str) -> bool:
    return any(it.how == "rebind" for it in changes_in(site.tree, statement, name))


def _closes(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Expr(ast.Call(function, [], [])):
            return path_of(function) in (f"{name}.close", f"{name}.quit")
    return False


def _users(site: FixSite, rest: list[ast.stmt], name: str) -> list[ast.stmt]:
    """A cursor or a reader needs it as long as they are used, and must not outlive the block."""
    tree, holders, last = site.tree, {name}, -1
    for index, statement in enumerate(rest):
        for use in (it for it in tree.find(statement, ast.Name) if it.id in holders):
            last = index
            holders.update(_holders(site, tree.statement(use)))
    later = (it for it in tree.all(ast.Name) if tree.position[it] >= tree.end(rest[-1]))
    need(holders.isdisjoint(map(path_of, later)))
    return rest[: last + 1]


def _holders(site: FixSite, statement: ast.AST) -> list[str]:
    """The variables that a statement may put something in which still needs the resource."""
    if any(it.method in _DONE_WITH for it in calls_in(site.scope, statement)):
        return []
    targets = getattr(statement, "targets", [])
    need(not isinstance(statement, ast.Return) and all(isinstance(it, ast.Name) for it in targets))
    return list(map(path_of, targets))


@fixes(LEAK)
def _descriptor(site: FixSite) -> Fixes:
    need(site.call.name == "tempfile.mkstemp")
    match statement := site.statement(site.call.node):
        case ast.Assign([ast.Tuple([ast.Name() as unused, _])]):
            name = site.fresh("descriptor")
            closed = site.below(statement, f"{site.imported('os.close')}({name})")
            yield site.fix("Close the descriptor", site.replace(unused, name), closed)
