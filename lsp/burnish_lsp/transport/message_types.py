"""Loads the protocol's 550 classes, and leaves each for attrs to finish when it is first used.

Finishing them all takes as long as the rest of the server's start, and a session uses few.
"""

import sys
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

import attrs


class _Unfinished:
    """Stands in for a class's `__init__` and its fields. Reading either one finishes the class."""

    _lock = threading.RLock()

    def __init__(self, name: str, define: Callable[..., Any]) -> None:
        self._name = name
        self._define = define

    def __get__(self, instance: object, owner: type) -> Any:
        with self._lock:
            if vars(owner)[self._name] is self:
                # Without slots, attrs changes the class itself and makes no copy.
                self._define(owner, slots=False, init=True)
                attrs.resolve_types(owner, import_module("lsprotocol.types").ALL_TYPES_MAP, {})
        return getattr(owner if instance is None else instance, self._name)


def load_message_types() -> None:
    """Call this before any thread starts. It does nothing once `lsprotocol` has been imported."""
    if "lsprotocol.types" in sys.modules:
        return
    define = attrs.define

    def define_later(unfinished: type) -> type:
        for name in ("__init__", "__attrs_attrs__"):
            setattr(unfinished, name, _Unfinished(name, define))
        return unfinished

    vars(attrs)["define"] = define_later
    try:
        import_module("lsprotocol.types")
    finally:
        attrs.define = define
    # Its converter would otherwise resolve the types of every class, and so finish them all.
    vars(import_module("lsprotocol._hooks"))["_resolved_forward_references"] = True
