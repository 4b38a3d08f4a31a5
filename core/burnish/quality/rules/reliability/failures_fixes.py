"""Fixes for errors that are caught and lost."""

import ast

from burnish.quality.fixes.arguments import with_arguments
from burnish.quality.fixes.logger import is_standard, report
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.exceptions import BARE_EXCEPT
from burnish.quality.rules.reliability.failures import SWALLOWED, UNRAISED
from burnish.quality.semantic.calls import (
    call_at,
)
from burnish.quality.semantic.conditions import caught_by
from burnish.quality.semantic.effects import is_logging

_RAISES = {
    **dict.fromkeys(
        ("int", "float", "json.loads", "datetime.datetime.strptime"), "(TypeError, ValueError)"
    ),
    **dict.fromkeys(("os.remove", "os.unlink", "os.rmdir", "os.mkdir", "os.makedirs"), "OSError"),
}


def _handled(site: FixSite) -> Fixes:
    """Catch only what the block can raise where that is plain. Otherwise log the cause."""
    handler = need(site.path[0] if isinstance(site.path[0], ast.ExceptHandler) else None)
    tried = site.statement(handler)
    after_keyword = site.span(handler)[0] + len("except")

    def catching(kinds: str) -> Edit:
        if handler.type:
            return site.replace(handler.type, kinds)
        return site.between(after_keyword, after_keyword, f" {kinds}")

    is_broad = handler.type is None or not caught_by(handler).isdisjoint(
        ("Exception", "BaseException")
    )
    if is_broad and (kinds := _raised_by(site, tried)):
        yield site.fix(f"Catch only `{kinds}`", catching(kinds))
    narrowed = [] if handler.type else [catching("Exception")]
    if narrowed:
        yield site.fix("Let Ctrl+C and `sys.exit` through", *narrowed)
    title = "Catch `Exception` and log it" if narrowed else "Log the error"
    yield site.fix(title, *narrowed, *_logging(site, handler, "warning" if is_broad else "debug"))


_swallowed, _bare = fixes(SWALLOWED)(_handled), fixes(BARE_EXCEPT)(_handled)


def _raised_by(site: FixSite, tried: ast.stmt) -> str:
    match getattr(tried, "body", None):
        case [*imports] if all(isinstance(it, ast.Import | ast.ImportFrom) for it in imports):
            return "ImportError"
        case [ast.Assign([ast.Name()], value) | ast.Return(value) | ast.Expr(value)]:
            call = call_at(site.scope, value)
            if call and all(isinstance(it, ast.Name | ast.Constant) for it in call.arguments):
                return _RAISES.get(call.name, "")
    return ""


def _logging(site: FixSite, handler: ast.ExceptHandler, level: str) -> list[Edit]:
    own = (call_at(site.scope, it.value) for it in handler.body if isinstance(it, ast.Expr))
    for call in (it for it in own if it and is_logging(it)):
        if call.method == "error":
            return [site.rename(call.node.func, "exception")]
        need(is_standard(site, call.receiver))
        return [with_arguments(site, call.node, "exc_info=True")]
    is_grave = site.finding.severity not in ("info", "low")
    line = report(site, "exception" if is_grave else level, _failure(site, handler))
    first = handler.body[0]
    return [site.instead(first, line) if isinstance(first, ast.Pass) else site.above(first, line)]


def _failure(site: FixSite, handler: ast.ExceptHandler) -> str:
    """It names code and never data, which may be a secret."""
    match getattr(site.statement(handler), "body", None):
        case [ast.Assign(value=value) | ast.Return(value) | ast.Expr(value)]:
            if call := call_at(site.scope, value):
                return f"{call.method or 'A call'} failed"
    return f"Error in {site.scope.name}" if site.scope.name else "Error while loading"


@fixes(UNRAISED)
def _raise_it(site: FixSite) -> Fixes:
    start = site.span(site.node(ast.Expr))[0]
    yield site.fix("Raise it", site.between(start, start, "raise "))
