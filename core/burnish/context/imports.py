"""What an import can name in each of the project's packages and modules, by their dotted names."""

from collections import defaultdict
from pathlib import PurePosixPath

from burnish.index.project import Index

_INIT = "__init__"

_Table = dict[str, tuple[str, ...]]


def submodules(index: Index, excluded: frozenset[str]) -> _Table:
    """A compiled or generated module counts once some file imports it."""
    children: dict[str, set[str]] = defaultdict(set)
    packages, withheld = set[str](), set[str]()
    for path, parts in index.ask(_dotted).items():
        if parts[-1] == _INIT:
            packages.add(".".join(parts[:-1]))
        if path in excluded:
            withheld.update(".".join(parts[:at]) for at in range(len(parts)))
            continue
        for dotted in (parts, *(it.split(".") for it in index.modules[path].imports)):
            for at in range(1, len(dotted)):
                children[".".join(dotted[:at])].add(dotted[at])
    return {it: tuple(sorted(children[it] - {_INIT})) for it in packages - withheld - {""}}


def exports(index: Index, excluded: frozenset[str]) -> _Table:
    """For modules in packages. A lone one may have the name of a library."""
    found, children = _Table(), index.ask(submodules, excluded)
    for path, (*package, last) in index.ask(_dotted).items():
        module, name = index.modules[path], ".".join(package if last == _INIT else [*package, last])
        is_listed = name in children if last == _INIT else package and path not in excluded
        if is_listed and module.complete and not module.stars:
            names = {*module.names, *module.functions, *module.classes, *children.get(name, ())}
            found[name] = tuple(sorted(filter(str.isidentifier, names)))
    return found


def _dotted(index: Index) -> dict[str, list[str]]:
    """The parts of each path, from the outermost package above it."""
    files = list(map(PurePosixPath, index.modules))
    packages = {it.parent for it in files if it.stem == _INIT and it.parent.name}
    tops = (next((it for it in reversed(f.parents) if it in packages), f) for f in files)
    return {
        str(file): list(file.with_suffix("").parts[len(top.parts) - 1 :])
        for file, top in zip(files, tops, strict=True)
    }
