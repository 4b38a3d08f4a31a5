"""Decorators that lose what they wrap."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_scope
from burnish.quality.semantic.scope import Scope

WRAPS = Rule(
    "missing-wraps",
    "maintainability",
    "info",
    1076,
    what="decorator that hides the function it wraps",
    why="Its name, docstring and signature are lost to tracebacks and tools. Use "
    "`functools.wraps`.",
    bad="""\
def doubled(function):
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    return wrapper
""",
    good="""\
import functools


def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    return wrapper
""",
    in_tests=False,
)


@on_scope(WRAPS)
def _unwrapped(scope: Scope) -> Flags:
    function, outer = scope.function, scope.outer
    if not function or not outer or function.decorator_list:
        return
    if not (function.args.vararg and function.args.kwarg):
        return
    uses = [outer.tree.parent(read) for read in outer.bindings.reads.get(function.name, [])]
    if not uses or not all(isinstance(use, ast.Return) for use in uses):
        return
    for call in scope.tree.all(ast.Call):
        if isinstance(call.func, ast.Name):
            home, found = scope.definitions(call.func)
            if home is outer and [binding.kind for binding in found] == ["parameter"]:
                yield Flag(function, f"`{function.name}` takes the place of `{call.func.id}`.")
                return
