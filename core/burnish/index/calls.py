"""Which functions a call may run, which calls may run a function, and what each passes."""

from itertools import islice
from typing import NamedTuple

from burnish.index.lookup import (
    DEPTH,
    Definition,
    ancestors,
    function_at,
    member,
    module_at,
    overrides,
    owner_of,
    resolve,
    subclasses,
    value_of,
)
from burnish.index.project import Index
from burnish.index.summary import LOCAL, CallSite, Origins, Parameter

# With more candidates than this, a method's name says nothing about which one runs.
_MAX_TARGETS = 6
_FEW_TARGETS = 3
_MAX_OVERRIDES = 64
# Libraries use these so often that a call on an unknown object is unlikely to be the project's.
_COMMON = frozenset({*dir(str), *dir(dict), *dir(list), *dir(set)}) | {
    *("all", "close", "commit", "create", "delete", "execute", "exists", "fetch", "filter"),
    *("first", "load", "match", "open", "parse", "post", "put", "query", "read", "render"),
    *("request", "run", "save", "search", "send", "set", "start", "write"),
}


class Caller(NamedTuple):
    """A call in the file at `path`, among the `calls` of its function. `callee` is as it calls.

    It is not likely if the callee is only one of several that override what it names.
    """

    path: str
    calls: tuple[CallSite, ...]
    site: CallSite
    callee: Definition
    is_likely: bool


def targets(index: Index, path: str, name: str) -> tuple[Definition, ...]:
    """The project's functions or attributes that a name may stand for. A class gives `__init__`."""
    if "<locals>" in name:
        nested = Definition("function", path, name.removeprefix(LOCAL))
        return (nested,) if nested.name in module_at(index, nested).functions else ()
    found = index.ask(resolve, path, name, DEPTH)
    if found.kind == "class":
        found = member(index, found._replace(kind="instance"), "__init__") or found
    if found.kind in ("function", "attribute"):
        receiver = value_of(index, path, name.rpartition(".")[0])
        others = (
            it
            for it in index.ask(overrides, found)[:_MAX_OVERRIDES]
            if _may_be_of(index, it, receiver)
        )
        return (found, *islice(others, _MAX_TARGETS))
    last = name.rpartition(".")[2]
    if found.kind != "variable" or last in _COMMON or not (name.startswith(".") or "()." in name):
        return ()
    named = index.ask(_methods).get(last, [])
    return tuple(named) if len(named) <= _MAX_TARGETS else ()


def _may_be_of(index: Index, override: Definition, receiver: Definition) -> bool:
    """Whether an object may be of the subclass that has an override. `super()` never is."""
    line = index.ask(ancestors, owner_of(override), DEPTH)
    is_derived = Definition("class", receiver.path, receiver.name) in line
    return override.kind != "class" and receiver.kind != "super" and is_derived


def callers(index: Index, function: Definition) -> list[Caller]:
    """The calls in the project that may run a function."""
    names = {function.name.rpartition(".")[2]}
    if names == {"__init__"}:
        classes = [owner_of(function), *index.ask(subclasses).get(owner_of(function), ())]
        names |= {it.name.rpartition(".")[2] for it in classes}
    return [
        it for name in sorted(names) for it in index.ask(_by_target, name).get(function[:3], ())
    ]


def constructions(index: Index, made: Definition) -> list[Caller]:
    """The calls of a class."""
    sites = index.ask(_sites).get(made.name.rpartition(".")[2], ())
    named = (it for it in sites if index.ask(resolve, it[0], it[2].name, DEPTH) == made)
    return [Caller(*it, made, is_likely=True) for it in named]


def _by_target(index: Index, name: str) -> dict[object, list[Caller]]:
    found: dict[object, list[Caller]] = {}
    for path, calls, site in index.ask(_sites).get(name, ()):
        possible = index.ask(targets, path, site.name)
        for number, target in enumerate(possible):
            is_likely = number == 0 or len(possible) <= _FEW_TARGETS
            found.setdefault(target[:3], []).append(Caller(path, calls, site, target, is_likely))
    return found


def parameters_of(index: Index, callee: Definition) -> tuple[Parameter, ...]:
    """As a call fills them: one on the class itself passes the instance as its first argument."""
    function = function_at(index, callee)
    if callee.bound or function.binding != "instance":
        return function.parameters
    return tuple(
        it._replace(kind="either", position=0)
        if it.kind == "receiver"
        else it._replace(position=None if it.position is None else it.position + 1)
        for it in function.parameters
    )


def argument_for(site: CallSite, parameter: Parameter, *, keys: bool = False) -> Origins | None:
    """What a call passes for a parameter, or only for its `keys`. None if it passes nothing."""
    spread = site.spread or ()
    if parameter.kind == "receiver":
        return site.receiver
    if parameter.kind == "*":
        return (*(it for arg in site.args[parameter.position :] for it in arg), *spread)
    if parameter.kind == "**":
        return spread if keys else (*(it for _, arg in site.keywords for it in arg), *spread)
    if parameter.position is not None and parameter.position < len(site.args):
        return site.args[parameter.position]
    return dict(site.keywords).get(parameter.name, site.spread)


def _methods(index: Index) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for path in sorted(index.modules):
        for name, function in index.modules[path].functions.items():
            if function.binding == "instance":
                method = Definition("function", path, name, bound=True)
                found.setdefault(name.rpartition(".")[2], []).append(method)
    return found


def _sites(index: Index) -> dict[str, list[tuple[str, tuple[CallSite, ...], CallSite]]]:
    """Every call, by the last part of what it calls."""
    found: dict[str, list[tuple[str, tuple[CallSite, ...], CallSite]]] = {}
    for path in sorted(index.modules):
        for name, function in index.modules[path].functions.items():
            for site in () if "<locals>" in name else function.calls:
                last = site.name.rpartition(".")[2]
                found.setdefault(last, []).append((path, function.calls, site))
    return found
