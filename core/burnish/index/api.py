"""Queries on the project's own functions and classes. What is not certain is unknown."""

import re
from typing import NamedTuple

from burnish.index.calls import parameters_of
from burnish.index.lookup import (
    DEPTH,
    Definition,
    ancestors,
    class_at,
    function_at,
    member,
    module_at,
    overrides,
    owner_of,
    resolve,
    subclasses,
    value_of,
)
from burnish.index.modules import INIT
from burnish.index.project import Index
from burnish.index.summary import FunctionSummary, IndexedClass, Parameter

_EFFECT_DEPTH = 3
_MANY_MODULES = 4
_SLOW = ("query", "write", "http", "sleep", "process")
_TO_BE_EXTENDED = re.compile(r"Mix[iI]n|Base|Abstract")
# Django makes these for a model's fields.
_GENERATED = re.compile(r"get_(\w+_(display|order)|(next|previous)_\w+)|set_\w+_order")


class Signature(NamedTuple):
    """The parameters that a call must fit, and the name of what has them."""

    name: str
    parameters: tuple[Parameter, ...]


def signature(index: Index, path: str, name: str) -> Signature | None:
    """That of a function, or of the construction of a class."""
    found = index.ask(resolve, path, name, DEPTH)
    if found.kind == "class":
        return _of_class(index, found)
    return _of_function(index, found, found.name) if _is_final(index, found) else None


def _of_function(index: Index, found: Definition, title: str) -> Signature | None:
    function = function_at(index, found) if found.kind == "function" else None
    if function is None or function.wrapped or function.binding == "property":
        return None
    return Signature(title, parameters_of(index, found))


def _of_class(index: Index, found: Definition) -> Signature | None:
    if not _is_closed(index, found, is_method=False):
        return None
    classes = [class_at(index, it) for it in index.ask(ancestors, found, DEPTH)]
    if any(it.fields is not None for it in classes):
        return _of_dataclass(index, found, classes)
    initialiser = member(index, found._replace(kind="instance"), "__init__")
    return _of_function(index, initialiser, found.name) if initialiser else None


def summary(index: Index, path: str, name: str) -> FunctionSummary | None:
    """What a call gives and costs."""
    found = index.ask(resolve, path, name, DEPTH)
    if found.kind != "function" or (function := function_at(index, found)).binding == "property":
        return None
    if _is_final(index, found):
        return function.summary._replace(effect=index.ask(_effect, found, _EFFECT_DEPTH))
    others = [it for it in index.ask(overrides, found) if it.kind == "function"]
    return FunctionSummary(all(function_at(index, it).summary.is_async for it in (found, *others)))


def _effect(index: Index, found: Definition, depth: int) -> str:
    """Its own, or that of what it always calls. Only a slow one is of note to other files."""
    function = function_at(index, found)
    if function.summary.effect in _SLOW:
        return function.summary.effect
    names = function.always if depth and not function.wrapped else ()
    called = (index.ask(resolve, found.path, name, DEPTH) for name in names)
    inner = (index.ask(_effect, it, depth - 1) for it in called if _is_final(index, it))
    return next(filter(None, inner), "")


def lacks(index: Index, path: str, name: str, is_called: bool) -> str:
    """The module or class that surely has no member of this qualified name, or ""."""
    owner_name, _, last = name.rpartition(".")
    owner = value_of(index, path, owner_name)
    if owner.kind not in ("module", "class", "instance") or last.startswith("__"):
        return ""
    if index.ask(member, owner, last, DEPTH) or last in index.ask(_assigned):
        return ""
    if owner.kind != "module":
        is_method = is_called and not _GENERATED.fullmatch(last)
        return owner.name if _class_lacks(index, owner, last, is_method) else ""
    module = module_at(index, owner)
    # A package may have a submodule that is compiled, generated or excluded.
    is_sure = module.complete and not module.stars and not owner.path.endswith(INIT)
    return owner.name.rpartition("/")[2] if is_sure else ""


def _class_lacks(index: Index, owner: Definition, name: str, is_method: bool) -> bool:
    """An instance may be one of any subclass."""
    base = Definition("class", owner.path, owner.name)
    derived = index.ask(subclasses).get(base, [])
    if _TO_BE_EXTENDED.search(base.name) and not derived:
        return False
    kinds = (base, *derived)
    return all(_is_closed(index, it, is_method) and not member(index, it, name) for it in kinds)


def is_set_up(index: Index, path: str, name: str) -> bool:
    """Whether a class makes instances of its own. Else its methods may be put into another."""
    found = value_of(index, path, name)
    indexed = class_at(index, found) if found.kind in ("class", "instance") else None
    is_plain = indexed and not indexed.bases and indexed.fields is None and indexed.known == "all"
    return not is_plain or bool(member(index, found, "__init__"))


def is_nullable(index: Index, path: str, name: str) -> bool:
    """Whether an instance's attribute is declared as able to be None."""
    found = index.ask(resolve, path, name, DEPTH)
    is_field = found.kind == "attribute" and found.bound
    return is_field and name.rpartition(".")[2] in class_at(index, owner_of(found)).nullable


def is_injected(index: Index, _path: str, name: str) -> bool:
    """Whether a loader gives modules this name: many use it unbound, and something sets it.

    `gettext.install` does so for `_`.
    """
    users = sum(name in module.undefined for module in index.modules.values())
    return users >= _MANY_MODULES and (name == "_" or name in index.ask(_assigned))


def has_own_logger(index: Index, _path: str) -> bool:
    """Then `logging.getLogger` may give one that formats in its own way."""
    return Definition("external", name="logging.Logger") in index.ask(subclasses)


def is_standard_logger(index: Index, path: str, name: str) -> bool:
    return external(index, path, name) == "logging.getLogger()" and not has_own_logger(index, path)


def external(index: Index, path: str, name: str) -> str:
    """The library's name for what the project only passes on, or "" for what is its own."""
    found = value_of(index, path, name)
    return found.name if found.kind == "external" else ""


def members_made_by(index: Index, path: str, name: str, makers: tuple[str, ...]) -> tuple[str, ...]:
    """A class's attributes that are made by a call whose name has one of some endings."""
    found = value_of(index, path, name)
    if found.kind not in ("class", "instance"):
        return ()
    line = index.ask(ancestors, Definition("class", found.path, found.name), DEPTH)
    held = (
        it for base in line if base.kind == "class" for it in class_at(index, base).members.items()
    )
    return tuple(key for key, value in held if value.removesuffix("()").endswith(makers))


def _is_final(index: Index, found: Definition) -> bool:
    """Whether no subclass and no assignment puts something else in a function's place."""
    is_replaced = found.name.rpartition(".")[2] in index.ask(_assigned)
    return found.kind == "function" and not is_replaced and not index.ask(overrides, found)


def _is_closed(index: Index, start: Definition, is_method: bool) -> bool:
    needed = ("all", "methods") if is_method else ("all",)
    line = index.ask(ancestors, start, DEPTH)
    return all(it.kind == "class" and class_at(index, it).known in needed for it in line)


def _of_dataclass(index: Index, found: Definition, classes: list[IndexedClass]) -> Signature | None:
    if member(index, found, "__init__") or any(it.fields is None for it in classes):
        return None
    fields = {it.name: it for base in reversed(classes) for it in base.fields or ()}
    by_position = (name for name, it in fields.items() if it.kind == "either")
    positions = {name: position for position, name in enumerate(by_position)}
    placed = (it._replace(position=positions.get(name)) for name, it in fields.items())
    return Signature(found.name, tuple(placed))


def _assigned(index: Index) -> frozenset[str]:
    return frozenset().union(*(module.assigned for module in index.modules.values()))
