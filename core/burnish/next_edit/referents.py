"""What the project's index says that a name means, in a form that is the same from every file."""

from typing import NamedTuple

from burnish.index.lookup import (
    DEPTH,
    Definition,
    ancestors,
    member,
    module_at,
    owner_of,
    value_of,
)
from burnish.index.project import Index


class Referent(NamedTuple):
    """`owner` is "" for a module's name, a class for its member, or a function and then "()"."""

    path: str
    owner: str
    name: str

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    def parameter(self, name: str) -> "Referent":
        return Referent(self.path, f"{self.qualified}()", name)


def origin(index: Index, module: Definition, name: str, depth: int = DEPTH) -> Referent | None:
    """Where a module's name is defined, through any imports that hand it on unchanged."""
    if module.kind != "module" or depth <= 0:
        return None
    indexed = module_at(index, module)
    source, _, last = indexed.names.get(name, "").rpartition(".")
    if source and last == name:
        return origin(index, value_of(index, module.path, source), name, depth - 1)
    if name in indexed.names or name in indexed.functions or name in indexed.classes:
        return Referent(module.path, "", name)
    starred = (value_of(index, module.path, star) for star in reversed(indexed.stars))
    return next(filter(None, (origin(index, it, name, depth // 2) for it in starred)), None)


def member_of(index: Index, owner: Definition, name: str) -> Referent | None:
    """An override goes by the member that it overrides. Each class has its own constructor."""
    found = member(index, owner, name)
    if found is None or found.kind == "external":
        return None
    first = owner_of(found)
    if name not in ("__init__", "__new__"):
        line = index.ask(ancestors, first, DEPTH)
        first = [it for it in line if it.kind == "class" and _defines(index, it, name)][-1]
    return Referent(first.path, first.name, name)


def sole_member(index: Index, name: str) -> Referent | None:
    """The one member of the project with this name, if it is too particular to be a library's."""
    if "_" not in name or name.endswith("__"):
        return None
    classes = (
        Definition("class", path, it)
        for path in index.modules
        for it in index.modules[path].classes
    )
    found = {member_of(index, it, name) for it in classes if _defines(index, it, name)}
    return found.pop() if len(found) == 1 else None


def _defines(index: Index, owner: Definition, name: str) -> bool:
    module, qualified = index.modules[owner.path], f"{owner.name}.{name}"
    is_nested = qualified in module.functions or qualified in module.classes
    return is_nested or name in module.classes[owner.name].members
