"""What an import can name in each of the project's packages and modules, by their dotted names."""

from collections import defaultdict
from posixpath import basename, dirname, join, relpath

from burnish.index.modules import INIT, stem_of
from burnish.index.project import Index

# With more, none are given, so that a request stays small.
MAX_NAMES = 20_000

_Table = dict[str, tuple[str, ...]]


def packages_for(index: Index, importer: str) -> frozenset[str]:
    """The folders that a file's imports surely mean. One elsewhere may have a library's name."""
    tops = (index.layout.top_level(basename(it), importer) for it in index.layout.folders)
    return frozenset(
        top
        for top in filter(None, tops)
        if join(top, INIT) in index.modules
        and (dirname(top) in ("", "src") or importer.startswith(f"{dirname(top)}/"))
    )


def submodules(index: Index, tops: frozenset[str], excluded: frozenset[str]) -> _Table:
    """A compiled or generated module counts once some file imports it."""
    names = index.ask(_dotted, tops)
    usable = [it for it in index.modules if it not in excluded]
    known = {dotted for it in usable for dotted in (names.get(it, ""), *index.modules[it].imports)}
    children = _children(known)
    withheld = [f"{names[it]}." for it in excluded if it in names]
    closed = (
        name
        for path, name in names.items()
        if basename(path) == INIT and "__path__" not in index.modules[path].names
    )
    listed = (name for name in closed if not any(it.startswith(f"{name}.") for it in withheld))
    return _table({name: children[name] for name in listed})


def exports(index: Index, tops: frozenset[str], excluded: frozenset[str]) -> _Table:
    """Of the modules that make no names at run time."""
    found, children = dict[str, set[str]](), index.ask(submodules, tops, excluded)
    for path, name in index.ask(_dotted, tops).items():
        module = index.modules[path]
        is_listed = name in children if basename(path) == INIT else path not in excluded
        is_closed = module.complete and not module.stars and "__getattr__" not in module.names
        if is_listed and is_closed:
            own = (*module.names, *module.functions, *module.classes)
            found[name] = {*own, *children.get(name, ())}
    return _table(found)


def _children(names: set[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for parts in (it.split(".") for it in names):
        for at in range(1, len(parts)):
            found[".".join(parts[:at])].add(parts[at])
    return found


def _table(names: dict[str, set[str]]) -> _Table:
    table = {key: tuple(sorted(filter(str.isidentifier, it))) for key, it in names.items()}
    return table if sum(map(len, table.values())) <= MAX_NAMES else {}


def _dotted(index: Index, tops: frozenset[str]) -> dict[str, str]:
    """The name of each module in those packages."""
    return {
        path: relpath(f"/{stem_of(path)}", f"/{dirname(top)}").replace("/", ".")
        for top in tops
        for path in index.modules
        if path.startswith(f"{top}/")
    }
