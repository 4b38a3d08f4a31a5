"""What the index is sure of at a cursor: members, keywords, and what could be imported."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice

from burnish.context.imports import exports, packages_for, submodules
from burnish.context.receivers import variables_at
from burnish.index import api
from burnish.index.lookup import DEPTH, Definition, ancestors, module_at, subclasses, value_of
from burnish.index.project import Index
from burnish.index.summary import LOCAL
from burnish.prompt.context import Context
from burnish.prompt.names import Names

# Past these, less is restricted, so that a request stays small.
MAX_RECEIVERS = 100
MAX_MEMBERS = 500
MAX_NAMES = 2000

_STANDARD = {name: f"import {name}" for name in sys.stdlib_module_names if name[0] != "_"}
# The exports of all modules are many, so they are sent only for the top of a file.
_DEFINITION = re.compile(r"^(?:async def|def|class) ", re.MULTILINE)
_NO_NAME = "no name"
_BY_KEYWORD = frozenset({"either", "keyword"})

_Table = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Known:
    """`imports` has the statement for each importable name."""

    names: Names = field(default_factory=lambda: Names(importable=tuple(_STANDARD)))
    imports: Mapping[str, str] = field(default_factory=lambda: _STANDARD)


def known_at(context: Context, index: Index, path: str, may_use: Callable[[str], bool]) -> Known:
    """`path` is the file's in the index. No name comes from a file that fails `may_use`."""
    if path not in index.modules:
        return Known()
    variables = _variables(index, path, context, may_use)
    excluded = frozenset(filterfalse(may_use, index.modules))
    usable = [module for name, module in index.modules.items() if name not in excluded]
    assigned = tuple(frozenset().union(*(module.assigned for module in usable)))
    imported = Counter(dotted for module in usable for dotted in module.imports)
    imports = _STANDARD | _statements(imported, frozenset(index.modules[path].imports))
    names = Names(keywords=dict(_keywords(index, path, variables)), importable=tuple(imports))
    tops = index.ask(packages_for, path)
    exported = {} if _DEFINITION.search(context.prefix) else index.ask(exports, tops, excluded)
    names = replace(names, submodules=index.ask(submodules, tops, excluded), exports=exported)
    if len(assigned) <= MAX_NAMES:
        members, methods = _receivers(index, path, variables)
        names = replace(names, members=members, methods=methods, assigned=assigned)
    return Known(names, imports)


def _keywords(
    index: Index, path: str, variables: Mapping[str, str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    for written, name in variables.items():
        found = api.signature(index, path, name)
        if found and all(it.kind != "**" for it in found.parameters):
            yield written, tuple(it.name for it in found.parameters if it.kind in _BY_KEYWORD)


def _receivers(index: Index, path: str, variables: Mapping[str, str]) -> tuple[_Table, _Table]:
    """Those whose members are all known, and those of which only the methods are."""
    members: _Table = {}
    methods: _Table = {}
    closed = (it for it in variables.items() if _is_closed(index, path, it[1], is_called=True))
    for written, name in islice(closed, MAX_RECEIVERS):
        owners = _owners(index, value_of(index, path, name))
        listed = {member for owner in owners for member in _listed(index, owner)}
        if len(listed) <= MAX_MEMBERS:
            table = members if _is_closed(index, path, name, is_called=False) else methods
            table[written] = tuple(sorted(listed))
    return members, methods


def _variables(
    index: Index, path: str, context: Context, may_use: Callable[[str], bool]
) -> dict[str, str]:
    """With the attributes of `self`. None is, or inherits from, what fails `may_use`."""

    def is_usable(name: str) -> bool:
        value = value_of(index, path, name)
        return all(may_use(it.path) for it in (value, *_owners(index, value)))

    found = variables_at(context, index.modules[path])
    if (own := found.get("self", "")).startswith(LOCAL) and is_usable(own):
        names = (
            it
            for owner in _owners(index, value_of(index, path, own))
            for it in _listed(index, owner)
        )
        found |= {f"self.{name}": f"{own}.{name}" for name in names}
    # A function's own variables are the likeliest, and come last.
    return {written: name for written, name in reversed(found.items()) if is_usable(name)}


def _is_closed(index: Index, path: str, name: str, *, is_called: bool) -> bool:
    return bool(api.lacks(index, path, f"{name}.{_NO_NAME}", is_called))


def _owners(index: Index, value: Definition) -> list[Definition]:
    """A module, or every class whose members an instance may have."""
    if value.kind not in ("class", "instance"):
        return [value] if value.kind == "module" else []
    start = Definition("class", value.path, value.name)
    family = (start, *index.ask(subclasses).get(start, ()))
    found = (it for each in family for it in index.ask(ancestors, each, DEPTH))
    return [it for it in dict.fromkeys(found) if it.kind == "class"]


def _listed(index: Index, owner: Definition) -> Iterator[str]:
    module = module_at(index, owner)
    inside = "" if owner.kind == "module" else f"{owner.name}."
    defined = (
        it.removeprefix(inside)
        for it in (*module.functions, *module.classes)
        if it.startswith(inside)
    )
    yield from filter(str.isidentifier, defined)
    if owner.kind == "module":
        yield from module.names
        return
    indexed = module.classes[owner.name]
    yield from indexed.members
    if indexed.known == "methods":
        yield from (f"get_{name}_display" for name, value in indexed.members.items() if value)


def _statements(imported: Counter[str], own: frozenset[str]) -> dict[str, str]:
    """Each name as the project most often imports it, unless this file has it under another."""
    found: dict[str, str] = {}
    for dotted, _ in imported.most_common(MAX_NAMES):
        module, _, name = dotted.rpartition(".")
        if name.isidentifier() and dotted not in own:
            found.setdefault(name, f"from {module} import {name}" if module else f"import {name}")
    return found
