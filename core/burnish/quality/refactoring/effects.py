"""What some statements do besides setting variables, and which of them work towards one end."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from burnish.quality.refactoring.blocks import found_in
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import Tree, label_of, path_of
from burnish.quality.semantic.words import mentions, table

_LOGGING = table("log logger logging print")
_COMPLAINTS = table("abort errors error fail flash validate verify warning")
_MUTATORS = table("add append clear discard extend insert pop remove setdefault sort update")


@dataclass
class Effects:
    """`changed` names an object for each change to it. `actions` are other calls for their effect.

    `objections` counts the times that it raises, complains or returns.
    """

    changed: list[str] = field(default_factory=list)
    actions: list[ast.Call] = field(default_factory=list)
    objections: int = 0

    def note_call(self, call: ast.Call, local: frozenset[str]) -> None:
        path, owner = path_of(call.func) or label_of(call), owner_of(call.func)
        if mentions(path, _LOGGING):
            return
        if mentions(path, _COMPLAINTS):
            self.objections += 1
        elif path == "setattr" and call.args:
            self.changed.append(owner_of(call.args[0]))
        elif label_of(call) in _MUTATORS and owner.partition(".")[0] in local:
            self.changed.append(owner)
        else:
            self.actions.append(call)


def owner_of(node: ast.expr) -> str:
    """The variable, or the attribute of `self`, that an expression starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute) and path_of(node.value) == "self":
            return path_of(node)
        node = node.value
    return path_of(node)


def effects_of(tree: Tree, run: list[ast.stmt]) -> Effects:
    stores: list[ast.Attribute | ast.Subscript] = found_in(tree, run, ast.Attribute, ast.Subscript)
    found = Effects([owner_of(it) for it in stores if isinstance(it.ctx, ast.Store)])
    found.objections = len(found_in(tree, run, ast.Raise, ast.Return))
    for statement in found_in(tree, run, ast.Expr):
        call = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
        if isinstance(call, ast.Call):
            found.note_call(call, tree.get(Variables).local)
    return found


def is_slice(
    tree: Tree, run: list[ast.stmt], ends: list[ast.stmt], results: Iterable[str] = ()
) -> bool:
    """Whether each statement is one of `ends`, works towards them or `results`, or follows up."""
    variables, needed = tree.get(Variables), set(results)
    own = variables.mentioned_in(run).writes
    for at, statement in reversed(list(enumerate(run))):
        names = variables.within[statement]
        gives = names.writes | (_touched(tree, [statement]) & own)
        if statement in ends or gives & needed:
            needed |= variables.needed([statement])
        elif not _follows_up(tree, run[:at], statement):
            return False
    return True


def _touched(tree: Tree, run: list[ast.stmt]) -> set[str]:
    effects = effects_of(tree, run)
    return {*effects.changed, *(owner_of(it.func) for it in effects.actions)}


def _follows_up(tree: Tree, before: list[ast.stmt], statement: ast.stmt) -> bool:
    """Whether it only logs, checks or saves what the statements before it made."""
    variables, effects = tree.get(Variables), effects_of(tree, [statement])
    names, made = variables.within[statement], variables.mentioned_in(before).writes
    if names.writes or effects.changed or isinstance(statement, ast.Return):
        return False
    if not effects.actions:
        return bool(names.reads & made)
    is_saving = all(label_of(it) in ("save", "commit") for it in effects.actions)
    return is_saving and _touched(tree, [statement]) <= _touched(tree, before)
