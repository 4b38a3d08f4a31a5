"""Locks, and which of them are held at a place."""

import ast

from burnish.quality.semantic.conditions import contexts_around
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import members, mentions, table

LOCKS = members("threading multiprocessing asyncio", "Lock() RLock() Condition()")
_LOCK_WORDS = table("lock mutex rlock")


def lock_name(scope: Scope, node: ast.expr | None) -> str:
    """The path of an expression that is a lock, else ""."""
    is_lock = name_of(scope, node) in LOCKS or mentions(label_of(node), _LOCK_WORDS)
    return path_of(node) if is_lock else ""


def locks_held(scope: Scope, node: ast.AST) -> list[str]:
    names = (lock_name(scope, context) for context in contexts_around(scope.tree, node))
    return [name for name in names if name]
