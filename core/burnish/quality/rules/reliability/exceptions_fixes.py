"""Fixes for errors that are raised badly."""

import ast
import re
from collections.abc import Iterator

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.exceptions import (
    DEBUGGER_CALL,
    GENERIC_EXCEPTION,
    LOST_CAUSE,
)
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.conditions import caught_by, handler_around, tests_over, tries_around
from burnish.quality.semantic.tree import path_of


@fixes(LOST_CAUSE)
def _raise_from(site: FixSite) -> Fixes:
    raised, handler = site.node(ast.Raise), site.node(ast.ExceptHandler)
    name = handler.name or site.fresh("error", "exc", "err")
    need(not changes_in(site.tree, handler, name) and (handler.type or handler.name))
    named = [] if handler.name else [_naming(site, handler, name)]
    yield site.fix(f"Raise from `{name}`", *named, site.after(raised, f" from {name}"))


def _naming(site: FixSite, handler: ast.ExceptHandler, name: str) -> Edit:
    end = site.span(need(handler.type))[1]
    brackets = need(_BEFORE_THE_COLON.match(site.file.source.text, end))
    return site.between(brackets.end(), brackets.end(), f" as {name}")


_BEFORE_THE_COLON = re.compile(r"(?:(?:\s|#.*)*\))*(?=\s*:)")


@fixes(GENERIC_EXCEPTION)
def _specific(site: FixSite) -> Fixes:
    raised = need(site.node(ast.Raise).exc)
    kind = raised.func if isinstance(raised, ast.Call) else raised
    need(path_of(kind) == "Exception")
    handlers = (it for tried in tries_around(site.tree, raised) for it in tried.handlers)
    caught = {name for handler in handlers for name in caught_by(handler)}
    # One that a handler around it names would take another way out.
    name = need(next((it for it in _fitting(site, raised) if it not in caught), None))
    yield site.fix(f"Raise `{name}`", site.replace(kind, name))


def _fitting(site: FixSite, raised: ast.expr) -> Iterator[str]:
    words, tests = site.text(raised).lower(), tests_over(site.tree, raised)[:1]
    if re.search(r"not (?:yet )?implemented", words):
        yield "NotImplementedError"
    for test in () if handler_around(site.tree, raised) else tests:
        names = [it for it in site.tree.find(test, ast.Name) if it.id not in ("self", "cls")]
        if any(map(site.scope.parameter, names)):
            yield "TypeError" if "isinstance" in map(path_of, names) else "ValueError"
    if re.search(r"\b(?:invalid|unknown|unsupported|must be)\b", words):
        yield "ValueError"
    yield "RuntimeError"


@fixes(DEBUGGER_CALL)
def _no_debugger(site: FixSite) -> Fixes:
    need(site.call.method in ("breakpoint", "set_trace"))
    yield site.fix("Remove the call", site.remove(site.node(ast.Expr)))
