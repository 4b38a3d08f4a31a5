"""From a qualified name to its definition, through imports, base classes and results."""

from posixpath import dirname
from typing import Literal, NamedTuple

from burnish.index.project import Index
from burnish.index.summary import (
    LOCAL,
    PACKAGE,
    SUPER,
    UNREAD,
    IndexedClass,
    IndexedFunction,
    IndexedModule,
)

# How many aliases, results and levels of base classes a name is followed through.
DEPTH = 12
_MAX_ANCESTORS = 64


class Definition(NamedTuple):
    """`name` is qualified within the file at `path`. A module has its stem as its `name`.

    A "variable" is a name or an attribute whose value is not known. What is "external" is not the
    project's. A member is `bound` if it was reached through an instance.
    """

    kind: Literal[
        "module", "class", "instance", "super", "function", "attribute", "variable", "external"
    ]
    path: str = ""
    name: str = ""
    bound: bool = False


UNKNOWN_VALUE = Definition("variable")


def class_at(index: Index, found: Definition) -> IndexedClass:
    return index.modules[found.path].classes[found.name]


def function_at(index: Index, found: Definition) -> IndexedFunction:
    return index.modules[found.path].functions[found.name]


def module_at(index: Index, found: Definition) -> IndexedModule:
    return index.modules.get(found.path, UNREAD)


def resolve(index: Index, path: str, name: str, depth: int = DEPTH) -> Definition:
    """What a name means in a file."""
    if not name or name.startswith(".") or depth <= 0:
        return UNKNOWN_VALUE
    if name.endswith("()"):
        return _result(index, value_of(index, path, name[:-2], depth), depth)
    owner, dot, last = name.rpartition(".")
    if not dot:
        return _first(index, path, name)
    if owner + dot == LOCAL:
        return _in_module(index, Definition("module", path), last, depth) or UNKNOWN_VALUE
    return index.ask(member, value_of(index, path, owner, depth), last, depth) or UNKNOWN_VALUE


def value_of(index: Index, path: str, name: str, depth: int = DEPTH) -> Definition:
    """As `resolve`, but an attribute or a property stands for its value."""
    found = index.ask(resolve, path, name, depth)
    if found.kind == "function" and function_at(index, found).binding == "property":
        return _result(index, found, depth)
    if found.kind != "attribute":
        return found
    owner, _, last = found.name.rpartition(".")
    held = index.modules[found.path].classes[owner].members[last]
    value = value_of(index, found.path, held, depth - 1)
    is_descriptor = value.kind == "instance" and member(index, value, "__get__", depth - 1)
    return UNKNOWN_VALUE if is_descriptor or value.kind == "function" else value


def member(index: Index, owner: Definition, name: str, depth: int = DEPTH) -> Definition | None:
    """None if the project shows no such member."""
    if owner.kind == "external":
        return owner._replace(name=f"{owner.name}.{name}")
    if owner.kind == "module":
        is_up = name == PACKAGE and owner.name
        return (
            _module(index, dirname(owner.name)) if is_up else _in_module(index, owner, name, depth)
        )
    if owner.kind not in ("class", "instance", "super"):
        return None
    if name == SUPER:
        return owner._replace(kind="super")
    line = index.ask(ancestors, Definition("class", owner.path, owner.name), depth)
    for base in line[owner.kind == "super" :]:
        if base.kind == "class" and (found := _in_class(index, base, name)):
            return found._replace(bound=owner.kind != "class")
        if base.kind != "class" and name.startswith("__"):
            return None  # A library's class may well define it.
    return None


def ancestors(index: Index, start: Definition, depth: int = DEPTH) -> tuple[Definition, ...]:
    """A class, then its bases, with a shared one after all that derive from it."""
    line = [start]
    for name in class_at(index, start).bases:
        base = value_of(index, start.path, name, depth - 1)
        line += index.ask(ancestors, base, depth - 1) if base.kind == "class" else [base]
    distinct = tuple(reversed(dict.fromkeys(reversed(line[1:]))))
    return (start, *(distinct if len(distinct) < _MAX_ANCESTORS else [UNKNOWN_VALUE]))


def subclasses(index: Index) -> dict[Definition, list[Definition]]:
    """For each class, all that derive from it."""
    found: dict[Definition, list[Definition]] = {}
    for path in sorted(index.modules):
        for name, indexed in index.modules[path].classes.items():
            derived = Definition("class", path, name)
            for base in index.ask(ancestors, derived, DEPTH)[1:] if indexed.bases else ():
                found.setdefault(base, []).append(derived)
    return found


def owner_of(found: Definition) -> Definition:
    """The class of a method or an attribute."""
    return Definition("class", found.path, found.name.rpartition(".")[0])


def overrides(index: Index, method: Definition) -> list[Definition]:
    """What subclasses define in a method's place."""
    name = method.name.rpartition(".")[2]
    derived = index.ask(subclasses).get(owner_of(method), ()) if "." in method.name else ()
    found = (_in_class(index, subclass, name) for subclass in derived)
    return [it._replace(bound=method.bound) for it in found if it]


def _first(index: Index, path: str, name: str) -> Definition:
    stem = dirname(path) if name == PACKAGE else index.layout.top_level(name, path)
    return Definition("external", name=name) if stem is None else _module(index, stem)


def _module(index: Index, stem: str) -> Definition:
    return Definition("module", index.layout.files.get(stem, ""), stem)


def _in_module(index: Index, owner: Definition, name: str, depth: int) -> Definition | None:
    module, path = module_at(index, owner), owner.path
    if name in module.classes or name in module.functions:
        if name in module.names:
            return UNKNOWN_VALUE  # It is assigned or imported as well.
        return Definition("class" if name in module.classes else "function", path, name)
    child = index.layout.child(owner.name, name) if owner.name or not path else None
    # In `__init__.py`, `from . import name` names the submodule, and must not go round in a circle.
    is_same = child is not None and module.names.get(name, name).rpartition(".")[2] == name
    if name in module.names and not (is_same and module.names[name].count(name) == 1):
        return value_of(index, path, module.names[name], depth - 1)
    if child is not None:
        return _module(index, child)
    starred = (value_of(index, path, star, depth - 1) for star in reversed(module.stars))
    found = (index.ask(member, it, name, depth - 1) for it in starred if it.kind == "module")
    return next(filter(None, found), None)


def _in_class(index: Index, owner: Definition, name: str) -> Definition | None:
    module, qualified = index.modules[owner.path], f"{owner.name}.{name}"
    if name in module.classes[owner.name].members:
        return Definition("attribute", owner.path, qualified)
    if qualified in module.functions:
        return Definition("function", owner.path, qualified)
    return Definition("class", owner.path, qualified) if qualified in module.classes else None


def _result(index: Index, called: Definition, depth: int) -> Definition:
    if called.kind == "class":
        return Definition("instance", called.path, called.name)
    if called.kind == "external":
        return called._replace(name=f"{called.name}()")
    if called.kind == "function" and not (function := function_at(index, called)).wrapped:
        return value_of(index, called.path, function.result, depth - 1)
    return called if called.kind == "super" else UNKNOWN_VALUE
