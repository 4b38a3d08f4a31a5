"""Code that depends on state, or on details, that belong elsewhere."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_module, on_node, on_scope
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

GLOBAL = Rule(
    "global-state",
    "maintainability",
    "low",
    1108,
    codes=("PLW0603",),
    what="function that changes module-level state",
    why="Its callers affect each other unseen, and tests leak into one another. Keep the state "
    "in an object, or pass it in.",
    bad="total = 0\n\n\ndef add(amount):\n    global total\n    total += amount\n",
    good="def add(total, amount):\n    return total + amount\n",
)
_BY_DESIGN = table("cache memo registry")


@on_node(GLOBAL, ast.Global)
def _rebinds(scope: Scope, node: ast.Global) -> Flags:
    if names := [name for name in node.names if name in scope.bindings.local]:
        yield Flag(
            node,
            f"`{scope.name}` rebinds the global `{names[0]}`.",
            "info" if names[0].startswith("_") else None,
        )


def _changed_globals(scope: Scope) -> dict[str, ast.expr]:
    found = {}
    for path, changes in scope.tree.get(changes_of).items() if scope.function else ():
        symbol = None if path in scope.bindings.local else scope.facts.symbol(path)
        if (
            symbol
            and symbol.type in {"list", "dict", "set"}
            and not path.startswith("_")
            and not mentions(path, _BY_DESIGN)
        ):
            found[path] = changes[0].node
    return found


@on_module(GLOBAL)
def _mutates(module: SemanticModel) -> UnitFlags:
    seen = set()
    for unit, changed in module.each(_changed_globals).items():
        for path, node in changed.items():
            if path not in seen and "register" not in unit.name:
                seen.add(path)
                yield unit, Flag(node, f"`{unit.name}` changes the module-level `{path}`.", "info")


PRIVATE = Rule(
    "private-access",
    "maintainability",
    "info",
    1061,
    codes=("SLF001",),
    in_tests=False,
    what="another object's private attribute",
    why="Its class can no longer change safely. Give the class a method for this.",
    bad="def reset(account):\n    account._balance = 0\n",
    good="def reset(account):\n    account.reset()\n",
)
_DOCUMENTED = table("_asdict _replace _fields _make _exit _getframe _meta")


@on_scope(PRIVATE)
def _private(scope: Scope) -> Flags:
    if scope.name.startswith("_") or scope.outer:
        return
    for node in scope.tree.all(ast.Attribute):
        if not node.attr.startswith("_") or node.attr.endswith("_") or node.attr in _DOCUMENTED:
            continue
        items = scope.bindings.reaching(node.value) if isinstance(node.value, ast.Name) else []
        given = [node.value, *(binding.value for binding in items if binding.kind == "item")]
        is_foreign = any(map(scope.parameter, given)) or path_of(node.value).startswith("self.")
        is_own = scope.facts.attribute(f"{scope.owner}.{node.attr}") or label_of(node.value) in {
            "self",
            "cls",
            "other",
        }
        if is_foreign and not is_own:
            yield Flag(node, f"`{node.attr}` is private to its class.")
            return


COUNTER = Rule(
    "loop-variable-changed",
    "maintainability",
    "low",
    1095,
    what="loop counter changed inside its loop",
    why="The next round overwrites it, so nothing is skipped. Use `while`, or an iterator.",
    bad="""\
def pairs(items):
    for index in range(len(items)):
        yield items[index]
        index += 1
""",
    good="def pairs(items):\n    yield from items[::2]\n",
)


@on_node(COUNTER, ast.AugAssign)
def _counter(scope: Scope, node: ast.AugAssign) -> Flags:
    found = scope.bindings.reaching(node.target) if isinstance(node.target, ast.Name) else []
    if (
        found
        and _counts(found[-1])
        and scope.tree.position[node] < found[-1].sure_to
        and isinstance(node.value, ast.Constant)
        and not any(scope.tree.following(node))
    ):
        yield Flag(node, f"The loop overwrites `{found[-1].name}` in its next round.")


def _counts(binding: Binding) -> bool:
    return binding.kind == "item" and label_of(binding.value) == "range"
