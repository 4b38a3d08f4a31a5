"""Code that never runs, and values that nothing reads."""

import ast
from collections.abc import Iterator

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_module, on_node, on_scope
from burnish.quality.semantic.conditions import tries_around
from burnish.quality.semantic.flow import Graph
from burnish.quality.semantic.liveness import dead_stores
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope, captured_names, nested_trees
from burnish.quality.semantic.tree import Tree, effective, is_filler, label_of
from burnish.quality.semantic.words import mentions, table

UNREACHABLE = Rule(
    "unreachable-code",
    "maintainability",
    "medium",
    561,
    what="code that can never run",
    why="It misleads the reader, and often was meant to run. Move it or delete it.",
    bad="def finish(job):\n    return job.result\n    job.close()\n",
    good="def finish(job):\n    job.close()\n    return job.result\n",
    needs_whole="block",
    breaks_tests=True,
)


def _stranded(tree: Tree) -> Iterator[tuple[ast.stmt, ast.AST]]:
    """Each statement that runs, with the one after it that does not."""
    jumps = tree.all(ast.Return, ast.Raise, ast.While, ast.Break, ast.Continue)
    if len(jumps) == 1 and jumps[0] is tree.root.body[-1]:
        return
    reached = tree.get(Graph).step_of
    for node in reached:
        if isinstance(node, ast.stmt):
            after = next((s for s in tree.following(node) if not is_filler(s)), None)
            if after and after not in reached and not tree.find(after, ast.Yield):
                yield node, after


@on_scope(UNREACHABLE)
def _unreachable(scope: Scope) -> Flags:
    for last, after in _stranded(scope.tree) if scope.function else ():
        # A last `raise` or `return` often only tells a reader or a type checker what cannot happen.
        defensive = isinstance(after, ast.Raise | ast.Assert | ast.Return | ast.Break)
        if not defensive or isinstance(last, ast.Return):
            yield Flag(
                after,
                "No path leads here.",
                None if isinstance(last, ast.Return | ast.Raise) else "low",
            )
        elif isinstance(last, ast.If) and isinstance(after, ast.Return):
            yield Flag(after, "No path leads here.", "info")


@on_node(UNREACHABLE, ast.If, ast.While)
def _switched_off(scope: Scope, node: ast.If | ast.While) -> Flags:
    if (
        isinstance(node.test, ast.Constant)
        and not node.test.value
        and not scope.tree.find(node, ast.Yield, ast.alias)
    ):
        yield Flag(node, "This block is switched off.", "low")


STORE = Rule(
    "dead-store",
    "maintainability",
    "low",
    563,
    what="value replaced before it is read",
    why="The work is wasted, or the wrong variable is used. Remove the assignment.",
    bad="""\
def total(cart):
    amount = cart.estimate()
    amount = cart.total()
    return amount
""",
    good="def total(cart):\n    return cart.total()\n",
    needs_whole="function",
    overlaps="unused-variable",
)


@on_scope(STORE)
def _dead(scope: Scope) -> Flags:
    tree = scope.tree
    if not scope.function or "locals" in scope.bindings.reads:
        return
    for name, statement in dead_stores(tree):
        value = statement.value
        is_blank = (isinstance(value, ast.Constant) and not value.value) or (
            isinstance(value, ast.List | ast.Dict) and tree.size(value) == 1
        )
        if not is_blank and not name.id.startswith("_") and not any(tries_around(tree, name)):
            yield Flag(name, f"This value of `{name.id}` is never read.")


PRIVATE = Rule(
    "unused-private",
    "maintainability",
    "low",
    561,
    what="private code that nothing uses",
    why="It must be read and kept working for no gain. Delete it.",
    bad="""\
def _old_total(items):
    return len(items)


def total(items):
    return sum(items)
""",
    good="def total(items):\n    return sum(items)\n",
    needs_whole="function",
)


def _mentioned(tree: Tree) -> frozenset[str]:
    """Every private name that some code reads, or spells in a string."""
    names = {node.id for node in tree.all(ast.Name) if not isinstance(node.ctx, ast.Store)}
    names.update(node.attr for node in tree.all(ast.Attribute))
    names.update(
        label_of(c) for c in tree.all(ast.Constant) if not isinstance(tree.parent(c), ast.Expr)
    )
    for nested in tree.get(nested_trees):
        names |= nested.get(_mentioned)
    return frozenset(name for name in names if name.startswith("_") or name == "getattr")


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("_")


@on_module(PRIVATE)
def _unused(module: SemanticModel) -> UnitFlags:
    used = {name for unit in module.units for name in unit.tree.get(_mentioned)}
    if all(unit.name.startswith("_") for unit in module.units[1:]):
        return  # A module of nothing but private functions serves others in its package.
    for unit in module.units[1:]:
        owner = module.classes.get(unit.owner)
        may_be_hook = owner and (owner.bases or "getattr" in used or "Mixin" in owner.name)
        decorated = any(
            label_of(d) not in {"staticmethod", "classmethod"}
            for d in getattr(unit.tree.root, "decorator_list", ())
        )
        if _is_private(unit.name) and unit.name not in used and not decorated and not may_be_hook:
            yield unit, Flag(unit.tree.root, f"Nothing in this file uses `{unit.name}`.")
    yield from _unused_values(module, used)


def _unused_values(module: SemanticModel, used: set[str]) -> UnitFlags:
    for name, (binding, *_) in module.scope(module.top).bindings.local.items():
        is_class = isinstance(binding.node, ast.ClassDef) and not binding.node.decorator_list
        if _is_private(name) and name not in used and (is_class or binding.kind == "assign"):
            yield module.top, Flag(binding.node, f"Nothing in this file uses `{name}`.", "info")


PARAMETER = Rule(
    "unused-parameter",
    "maintainability",
    "info",
    1164,
    codes=("ARG001",),
    in_tests=False,
    what="parameter that is never read",
    why="Callers think that it matters. Use it, remove it, or start its name with `_`.",
    bad="def area(width, height, unit):\n    return width * height\n",
    good="def area(width, height):\n    return width * height\n",
    needs_whole="function",
)
_CALLBACKS = table("on handle handler callback hook test main")
_BY_PROTOCOL = table("self cls request req context ctx event environ frame signum sender")


@on_scope(PARAMETER)
def _unused_parameter(scope: Scope) -> Flags:
    function, bindings = scope.function, scope.bindings
    if (
        not function
        or scope.owner
        or scope.outer
        or function.decorator_list
        or mentions(scope.name, _CALLBACKS)
    ):
        return
    if (
        all(isinstance(s, ast.Raise) for s in effective(function.body))
        or "locals" in bindings.reads
    ):
        return
    used = bindings.reads.keys() | scope.tree.get(captured_names) | _BY_PROTOCOL
    for arg in (*function.args.args, *function.args.kwonlyargs):
        if arg.arg not in used and not arg.arg.startswith("_"):
            yield Flag(arg, f"`{arg.arg}` is never read.")
