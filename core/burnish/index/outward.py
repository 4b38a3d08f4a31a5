"""Whether two versions of a module would give the index's queries other answers."""

import builtins
import sys

from burnish.index.summary import CallSite, IndexedFunction, IndexedModule, Origins

# Through how many calls a value is compared.
_DEPTH = 2


def seen_differently(old: IndexedModule, new: IndexedModule) -> tuple[set[str], set[str]]:
    """The qualified names that an importer would find changed, and those of them that are gone."""
    was, now = _outward(old), _outward(new)
    differing = {
        name for (kind, name), it in was.items() if not _looks_alike(it, now.get((kind, name)))
    }
    changed = {name.removesuffix(".__init__") for name in differing if name and "<" not in name}
    return changed, changed - {name for _, name in now}


def _looks_alike(was: object, now: object) -> bool:
    if was != now and isinstance(was, IndexedFunction) and isinstance(now, IndexedFunction):
        return _seen_by_callers(was) == _seen_by_callers(now)
    return was == now


def _outward(module: IndexedModule) -> dict[tuple[str, str], object]:
    classes = module.classes.items()
    return {
        **{("name", name): value for name, value in module.names.items()},
        **{("class", name): it._replace(members={}) for name, it in classes},
        **{
            ("member", f"{name}.{key}"): value
            for name, it in classes
            for key, value in it.members.items()
        },
        **{("function", name): it for name, it in module.functions.items()},
    }


def is_equivalent(old: IndexedModule, new: IndexedModule) -> bool:
    """Whether they differ at most in lines, in new names, and in what they pass to libraries."""
    if old.functions.keys() != new.functions.keys() or not old.names.items() <= new.names.items():
        return False
    if (old.classes, old.stars, old.assigned) != (new.classes, new.stars, new.assigned):
        return False
    pairs = ((it, new.functions[name]) for name, it in old.functions.items())
    return all(was == now or _essence(was) == _essence(now) for was, now in pairs)


def _essence(function: IndexedFunction) -> object:
    own = (it for it in function.calls if not _is_of_a_library(it.name))
    return _seen_by_callers(function), {_placeless_call(function, it, _DEPTH) for it in own}


def _is_of_a_library(name: str) -> bool:
    first = name.partition(".")[0].removesuffix("()")
    return first in sys.stdlib_module_names or hasattr(builtins, first)


def _seen_by_callers(function: IndexedFunction) -> object:
    flows = (function.returned, function.changed, *dict(function.stored).values())
    rest = function._replace(calls=(), returned=(), changed=(), stored=(), always=())
    return rest, [_placeless(function, it, _DEPTH) for it in flows], list(dict(function.stored))


def _placeless(function: IndexedFunction, origins: Origins, depth: int) -> frozenset[object]:
    return frozenset(
        (
            (it.trust, it.label, it.parameter, it.cleaned, it.taken),
            tuple(function.calls[call].name for call in it.checks),
            it.call >= 0 and _placeless_call(function, function.calls[it.call], depth - 1),
        )
        for it in origins
    )


def _placeless_call(function: IndexedFunction, site: CallSite, depth: int) -> object:
    if not depth:
        return site.name
    given = (("", site.receiver), *enumerate(site.args), *site.keywords, ("*", site.spread or ()))
    return site.name, tuple((key, _placeless(function, it, depth)) for key, it in given if it)
